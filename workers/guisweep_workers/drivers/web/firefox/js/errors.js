// Reports errors. BiDi's log tells no rejection from an exception, and drops a logged error's stack.

const isError = (value) => value instanceof Error || Error.isError(value);

function textOf(value) {
  try {
    if (isError(value)) return value.message ? `${value.name}: ${value.message}` : String(value.name);
    return typeof value === "object" && value ? value.constructor?.name ?? "Object" : String(value);
  } catch {
    return typeof value;
  }
}

function tellThrown(kind, value, otherStack = "") {
  tell({ type: "thrown", kind, message: textOf(value), stack: String((isError(value) && value.stack) || otherStack) });
}

onUnhandled("error", ({ isTrusted, error, message, filename, lineno, colno }) => {
  if (!isTrusted) return;
  // Of an error in a script from another origin, only the log knows more.
  if (error == null && message === "Script error.") tell({ type: "muted" });
  else tellThrown("exception", error ?? message, filename && `@${filename}:${lineno}:${colno}`);
});
onUnhandled("unhandledrejection", ({ isTrusted, reason }) => isTrusted && tellThrown("rejection", reason));

wrap(console, "error", (log, receiver, args) => {
  const error = args.find(isError);
  if (error) tellThrown("logged_error", error);
  else tellThrown("console", args.map(textOf).join(" "), new Error().stack);
  return Reflect.apply(log, receiver, args);
});
