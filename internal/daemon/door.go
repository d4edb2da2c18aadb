package daemon

import (
	"fmt"
	"net"
	"os"
	"sync"

	"vibed/internal/rendezvous"
)

// A door is the socket, and the address by which views find it.
type door struct {
	place     rendezvous.Place
	secret    string
	accept    func(net.Listener) // returns once the listener is closed
	accepting sync.WaitGroup

	listener *net.UnixListener
	address  rendezvous.Address
}

// open also mends a door whose socket or address is gone, as after a cleaning of /tmp. Attached views stay.
func (d *door) open() error {
	if d.listener != nil {
		published, _ := d.place.Address()
		if _, err := os.Lstat(d.address.Socket); err == nil && published == d.address {
			return nil
		}
		d.close()
		d.place.RemoveSocket(d.address.Socket)
	}
	socket, err := d.place.NewSocket()
	if err != nil {
		return fmt.Errorf("make a folder for the socket: %w", err)
	}
	if d.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: socket}); err != nil {
		return err
	}
	d.listener.SetUnlinkOnClose(false) // if the state folder was deleted, the path may be another daemon's by then
	listener := d.listener
	d.accepting.Go(func() { d.accept(listener) })
	d.address = rendezvous.Address{Socket: socket, Secret: d.secret, Pid: os.Getpid()}
	return d.place.Publish(d.address)
}

// close leaves the files.
func (d *door) close() {
	if d.listener != nil {
		d.listener.Close()
	}
	d.accepting.Wait()
}
