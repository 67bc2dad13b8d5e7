// Line numbers matter to the tests.
function leave() {
  location = "second.html";
}

function branch(taken) {
  if (taken) {
    say("never");
  } else {
    document.title = "else";
  }
}
