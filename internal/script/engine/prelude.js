// This runs before each script. It defines the script's globals, and gives the engine three functions.
(() => {
  "use strict";
  const { sendCall, sendLog, sendReturn, sendFailure, hasLongInteger, now, random } = globalThis;
  for (const name of ["sendCall", "sendLog", "sendReturn", "sendFailure", "hasLongInteger", "now", "random"]) {
    delete globalThis[name];
  }
  const { parse, stringify, rawJSON } = JSON;

  // An integer that a Number would round is a BigInt.
  const isRounded = (value) => Number.isInteger(value) && !Number.isSafeInteger(value);
  const exact = (value, { source }) => (isRounded(value) && /^-?\d+$/.test(source) ? BigInt(source) : value);
  const decode = (text, long) => (long ? parse(text, (_, value, context) => exact(value, context)) : parse(text));

  JSON.parse = (text, reviver) => {
    // Results come parsed, and scripts often parse them again.
    if (typeof text === "object" && text !== null && !(text instanceof String)) return text;
    if (typeof reviver !== "function") return decode(text, hasLongInteger(String(text)));
    return parse(text, function (key, value, context) {
      return reviver.call(this, key, exact(value, context), context);
    });
  };

  // Left alone, JSON would refuse the first of these, and turn the others into {}.
  const encodeAs = (type, value) =>
    Object.defineProperty(type.prototype, "toJSON", { value, writable: true, configurable: true });
  encodeAs(BigInt, function () { return rawJSON(String(this)); });
  encodeAs(Map, function () { return Object.fromEntries(this); });
  encodeAs(Set, function () { return [...this]; });
  encodeAs(Error, function () { return { ...this, message: this.message }; });
  encodeAs(Promise, () => { throw new TypeError("a promise is used as a value: await it"); });

  const refuseRounded = (key, value) => {
    if (!isRounded(value) || Math.abs(value) >= 1e21) return value;
    throw new RangeError(`${key}: ${value} may have been rounded; write so large an integer with n at its end`);
  };

  // The clock and chance come from the parent, so that a script can be run again to the same point.
  const RealDate = Date;
  RealDate.now = now;
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (_, values, type) => Reflect.construct(RealDate, values.length ? values : [now()], type),
  });
  Math.random = random;

  const show = (value) => {
    if (typeof value !== "object" || value instanceof Error || value instanceof Promise) return String(value);
    return stringify(value);
  };
  const log = (...values) => void sendLog(values.map(show).join(" "));
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  const unanswered = new Map();
  const callErrors = new WeakSet();
  const caller = (form) => (name, values) => {
    if (typeof name !== "string") throw new TypeError("call takes a tool's domain/name, and then its arguments");
    const text = stringify(values ?? {});
    if (text === undefined) throw new TypeError("a call's arguments must be an object");
    if (hasLongInteger(text)) stringify(values, refuseRounded);
    const error = new Error(); // made here, to have the caller's line
    const id = sendCall(error.stack, name, text, form);
    return new Promise((resolve, reject) => unanswered.set(id, { resolve, reject, error }));
  };
  const call = Object.assign(caller("value"), { text: caller("text"), raw: caller("raw") });
  const reader = (run) => (id) => run("results/get", { id, detail: "full" });
  globalThis.call = call;
  globalThis.result = Object.assign(reader(call), { text: reader(call.text), raw: reader(call.raw) });

  const fail = (error) => {
    try {
      if (callErrors.has(error)) sendFailure(String(error.stack), String(error.code), String(error.message));
      else if (error instanceof Error) sendFailure(String(error.stack), "", String(error));
      else sendFailure("", "", error === null ? "null" : `it threw ${show(error)}`);
    } catch {
      sendFailure("", "", "it threw something that cannot be shown");
    }
  };
  const AsyncFunction = (async () => {}).constructor;

  // These are the errors that nothing has caught so far, as in an async function that was not awaited.
  // The engine's hooks have a space in their names, so that no script declares one by chance.
  const uncaught = new Map();
  Object.defineProperty(globalThis, "on rejected", { value: uncaught.set.bind(uncaught) });
  Object.defineProperty(globalThis, "on handled", { value: uncaught.delete.bind(uncaught) });

  return {
    async start(source, args, long) {
      try {
        globalThis.args = decode(args, long);
        sendReturn(stringify(await new AsyncFunction(source.replace(/^#!/, "//"))()) ?? "");
      } catch (error) {
        fail(error);
      }
    },
    answer(id, code, text, long) {
      const { resolve, reject, error } = unanswered.get(id);
      unanswered.delete(id);
      if (code === "") return resolve(decode(text, long));
      callErrors.add(error);
      reject(Object.assign(error, { code, message: text }));
    },
    finish() {
      if (uncaught.size > 0) fail(uncaught.values().next().value);
    },
  };
})();
