// store.js holds what the daemon said, and each view here draws one part from it. A new type of event gets an
// entry in `handlers` in thread/turn.js; until then it is ignored.
import { approvalsView } from "./dock/approvals.js";
import { composerView } from "./dock/composer.js";
import { queueView } from "./dock/queue.js";
import { todosView } from "./dock/todos.js";
import { attentionView } from "./frame/attention.js";
import { bannerView } from "./frame/banner.js";
import { footerView } from "./frame/footer.js";
import { headerView } from "./frame/header.js";
import { previewView } from "./frame/preview.js";
import { menuView } from "./generations/menu.js";
import { takeToken } from "./storage.js";
import { Store } from "./store.js";
import { followTheme } from "./theme.js";
import { threadView } from "./thread/thread.js";

takeToken();
followTheme();

const store = new Store();
const views = [
  headerView, bannerView, previewView, threadView, todosView, approvalsView, queueView, composerView, footerView, menuView, attentionView,
];
store.views = views.map((view) => view(store));
store.run();
