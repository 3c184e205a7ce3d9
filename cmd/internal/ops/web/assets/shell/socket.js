// The connection on which the server says who it is, and that something changed.

const firstWait = 250;
const longestWait = 5000;

/**
 * listen stays connected for as long as the page is open.
 * @param {{hello: (identity: import("../lib/types.js").Identity) => void, changed: () => void, lost: () => void}} on
 */
export function listen(on, wait = firstWait) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/socket`);
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    wait = firstWait;
    if (message.type === "hello") on.hello(message);
    else if (message.type === "changed") on.changed();
  };
  socket.onclose = () => {
    on.lost();
    setTimeout(() => listen(on, Math.min(2 * wait, longestWait)), wait);
  };
}
