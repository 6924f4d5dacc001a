// With telemetry off, promptfoo still reports that it is off. This run needs no connection, so each one fails.
const net = require("node:net");

net.Socket.prototype.connect = function () {
  process.nextTick(() => this.destroy(new Error("the test allows no connection")));
  return this;
};
