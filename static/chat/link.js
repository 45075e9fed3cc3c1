// The server never sees the part of an address after `#`, so a link to a conversation waits here through the sign-in.
import { Memory } from "./memory.js";

if (location.hash) new Memory(sessionStorage).set("link", location.hash);
