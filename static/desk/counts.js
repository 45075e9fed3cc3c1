/** Away from the inbox, the poll keeps only the count and the alerts going. */
import { startPolling } from "./poll.js";

startPolling();
