// Makes a Node server that would listen on every interface listen on loopback alone.
const { Server } = require("node:net");
const listen = Server.prototype.listen;
/** @param {string} port @param {() => void} ready */
Server.prototype.listen = function (port, ready) {
  return listen.call(this, port, "127.0.0.1", ready);
};
