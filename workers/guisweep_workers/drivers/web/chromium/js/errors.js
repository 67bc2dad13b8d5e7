// Reports the errors that the app has marked as handled, which DevTools passes over.

function reportCoveredUp(type, kind, thrownBy) {
  listenFirst(type, (event) => {
    // Without a value it is a worker's error, which the worker reports, or it tells nothing.
    const thrown = event.isTrusted ? thrownBy(event) : null;
    if (thrown === null || thrown === undefined) return;
    // A worker cannot see whether its page will cover the error up. The driver drops a repeat.
    if (!scope.document && thrown instanceof Error) return tell("thrown", kind, thrown);
    const end = hold(LONGEST_REPLY);
    later(() => (isPrevented(event) && tell("thrown", kind, thrown), end()));
  });
}

reportCoveredUp("error", "exception", (event) => event.error);
reportCoveredUp("unhandledrejection", "rejection", (event) => event.reason);
