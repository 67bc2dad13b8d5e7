// The signs of a server's error in a response's body, and in a socket's message. The probe and exported tests embed this file.

const ERROR_SIGN = /INTERNAL|internal-error|-32603|(?:status|[cC]ode)" *: *"?5\d\d\b/;
const EXCEPTION_SIGN = /Traceback \(most recent|(\n|\\n)(\s|\\t)+at [^\n]{1,300}:(line )?\d+|[uU]n(handled|caught) (server )?[eE](xception|rror)|unexpected error occurred|[iI]nternal [sS]erver [eE]rror|"phx_error"/;
const INTERNAL_ERROR = 1011; // the code with which a socket closes
