import { decode, encode } from "./protocol.js";

/** @import { Reply, Request } from "./protocol.js" */

/** The websocket to the server that sent this page. */
export class Connection {
  #socket = new WebSocket(new URL("ws", location.href.replace(/^http/, "ws")));
  #lastId = 0;

  /**
   * @param {(reply: Reply) => void} onReply
   * @param {(reason: string) => void} onClose
   */
  constructor(onReply, onClose) {
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onmessage = (event) => onReply(decode(event.data));
    this.#socket.onclose = (event) => onClose(event.reason);
  }

  get open() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /**
   * @param {Request} request
   * @returns {number} The id that its replies will carry.
   */
  send(request) {
    this.#socket.send(encode(request, ++this.#lastId));
    return this.#lastId;
  }
}
