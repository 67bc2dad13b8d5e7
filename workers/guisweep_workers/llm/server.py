"""A model behind an OpenAI-compatible server."""

import json
import logging
import math
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from email.utils import parsedate_to_datetime
from time import sleep, time

import urllib3
from tenacity import RetryCallState, stop_after_attempt

from guisweep_workers.core.secrets import MASK, Secrets, reveal
from guisweep_workers.core.waiting import retrying
from guisweep_workers.llm.backend import Message, ModelError, Reply
from guisweep_workers.llm.settings import ServerSettings

log = logging.getLogger(__name__)

FIRST_PAUSE = 0.5
MAX_PAUSE = 60.0
MAX_BYTES = 1_000_000
_PASSING = frozenset({408, 429, 500, 502, 503, 504})
_ADVICE = {
    401: "Check llm.api_key.",
    403: "Check llm.api_key.",
    404: "Check llm.model, and llm.url, which mostly ends in /v1.",
}


class _PassingError(ModelError):
    """A failure of the server after which another try may succeed."""

    def __init__(self, message: str, pause: float | None = None) -> None:
        super().__init__(message)
        self.pause = pause


class ServerBackend:
    """The client of an OpenAI-compatible server.

    A batch goes out as parallel requests. The server caches the prefix that they share.
    """

    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings
        self._url = reveal(settings.url).rstrip("/")
        self._model = reveal(settings.model)
        self._key = reveal(settings.api_key).strip()
        self._secrets = Secrets()
        self._secrets.add(self._key, MASK)
        self._pool = urllib3.PoolManager(
            maxsize=settings.batch_size,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=urllib3.Timeout(
                connect=min(settings.timeout_seconds, 5), read=settings.timeout_seconds
            ),
            retries=False,  # and no redirects, which would take the key elsewhere
        )

    def install(self, announce: Callable[[str], None]) -> None:
        try:
            self._request([{"role": "user", "content": "Say 1."}], max_tokens=1)
        except _PassingError as error:
            if error.pause is None:  # else it is there, and only asks for patience
                raise

    def load(self) -> str:
        return json.dumps([self._url, self._model, self._settings.extra], sort_keys=True)

    def answer(
        self, context: Sequence[Message], questions: Sequence[str], max_tokens: int
    ) -> list[Reply]:
        def ask(question: str) -> Reply:
            return self._with_retries([*context, {"role": "user", "content": question}], max_tokens)

        with ThreadPoolExecutor(self._settings.batch_size) as threads:
            return list(threads.map(ask, questions))

    def propose(
        self, context: Sequence[Message], question: str, count: int, max_tokens: int
    ) -> list[Reply]:
        """Return likely first lines of an answer.

        The API has no beam search, so it is the likeliest answer, and samples for the rest.
        """

        def ask(number: int) -> Reply:
            options = {"temperature": min(number, 1), "seed": number, "logprobs": True}
            reply = self._with_retries(
                [*context, {"role": "user", "content": question}], max_tokens, **options
            )
            return replace(reply, text=reply.text.strip().partition("\n")[0])

        with ThreadPoolExecutor(self._settings.batch_size) as threads:
            replies = list(threads.map(ask, range(count)))
        if any(reply.score for reply in replies):
            return replies
        times = Counter(reply.text for reply in replies)  # for a server that gives no probabilities
        return [replace(reply, score=math.log(times[reply.text] / count)) for reply in replies]

    def close(self) -> None:
        self._pool.clear()

    def _with_retries(
        self, messages: Sequence[Message], max_tokens: int, **options: object
    ) -> Reply:
        policy = {"stop": stop_after_attempt(1 + self._settings.retries), "wait": _next_pause}
        retry = retrying(
            _PassingError, log, "the model's server", _check_pause, sleep=sleep, **policy
        )
        return retry(self._request, messages, max_tokens, **options)

    def _request(self, messages: Sequence[Message], max_tokens: int, **options: object) -> Reply:
        ours = {"model": self._model, "max_tokens": max_tokens, "temperature": 0, **options}
        body = {k: v for k, v in (ours | self._settings.extra).items() if v is not None}
        server = f"the model server at {self._settings.url}"
        try:
            response = self._pool.request(
                "POST",
                f"{self._url}/chat/completions",
                json=body | {"messages": messages},
                preload_content=False,
            )
            data = response.read(MAX_BYTES)
            if len(data) == MAX_BYTES:
                response.close()
        except urllib3.exceptions.ReadTimeoutError:
            seconds = self._settings.timeout_seconds
            raise _PassingError(f"{server} gave no answer in {seconds:g} s.") from None
        except urllib3.exceptions.HTTPError as error:
            reason = getattr(error.__cause__, "strerror", None) or type(error).__name__
            raise _PassingError(f"{server} cannot be reached: {reason}.") from None
        if response.status == 200:
            return _reply(data, server)
        said = self._secrets.hide(" ".join(data.decode(errors="replace").split()))[:200]
        message = f"{server} answered {response.status}: {said} {_ADVICE.get(response.status, '')}"
        if response.status in _PASSING:
            pause = _pause(response.headers.get("Retry-After", ""))
            raise _PassingError(message.strip(), pause if pause or response.status == 429 else None)
        raise ModelError(message.strip())


def _next_pause(state: RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "pause", None)
    return asked or min(FIRST_PAUSE * 2.0 ** (state.attempt_number - 1), MAX_PAUSE)


def _check_pause(error: _PassingError) -> None:
    if (error.pause or 0) > MAX_PAUSE:
        raise ModelError(f"{error} It asks to wait {error.pause:.0f} s.") from None


def _reply(data: bytes, server: str) -> Reply:
    try:
        body = json.loads(data)
        usage = body.get("usage") or {}
        read, made = (int(usage.get(f"{side}_tokens") or 0) for side in ("prompt", "completion"))
        choice = body["choices"][0]
        tokens = (choice.get("logprobs") or {}).get("content") or ()
        score = sum(float(token["logprob"]) for token in tokens)
        return Reply(str(choice["message"].get("content") or ""), read, made, score)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ModelError(
            f"{server} did not answer with a chat completion. Check llm.url."
        ) from None


def _pause(retry_after: str) -> float:
    """Read a `Retry-After` header, which gives seconds or a date."""
    if retry_after.strip().replace(".", "", 1).isdecimal():
        return float(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after).timestamp() - time(), 0)
    except ValueError:
        return 0
