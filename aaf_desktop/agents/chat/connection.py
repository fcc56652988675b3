"""Requests to a chat server, through the `openai` client, with nothing of ours but the key."""

from __future__ import annotations

import asyncio
import functools
import importlib.util
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from aaf_desktop.agents.chat.endpoint import Endpoint
from aaf_desktop.agents.chat.refusals import Refusal
from aaf_desktop.basics.errors import AafError, described
from aaf_desktop.basics.version import __version__
from aaf_desktop.exploring.calls.signals import ReplyLost, TryAgain

if TYPE_CHECKING:
    import httpx2
    import openai

_LIST_SECONDS = 10
_LIST_RETRIES = 2


class NoConnection(TryAgain):
    """The request did not reach the server."""


def check_installed() -> None:
    if not importlib.util.find_spec("openai"):
        remedy = 'Install it with: python -m pip install "openai>=3.77"'
        raise AafError("a chat step needs the llm extra", remedy=remedy)


async def post_chat(endpoint: Endpoint, body: Mapping[str, Any], seconds: float) -> Any | Refusal:
    """One request, and its reply as JSON. The time limit also ends a reply that trickles."""
    import openai

    client = _async_client(endpoint, asyncio.get_running_loop())
    failure: TryAgain
    # Our errors are raised outside the handlers: the client's would go along into tracebacks.
    try:
        async with asyncio.timeout(seconds):
            return await client.post("/chat/completions", body=dict(body), cast_to=object)
    except openai.APIStatusError as error:
        return _refusal(error)
    except TimeoutError:
        failure = ReplyLost(f"{endpoint.server} did not answer within {seconds:g} seconds")
    except openai.APIConnectionError as error:
        failure = _broken(endpoint, error)
    except ValueError:
        failure = ReplyLost(f"the reply of {endpoint.server} is not whole JSON")
    raise failure


def get_models(endpoint: Endpoint) -> Any | Refusal | TryAgain:
    """The server's list of models, which is free. None if it is no JSON."""
    import openai

    hooks: dict[str, list[Any]] = {"request": [functools.partial(_set_headers, endpoint)]}
    transport = openai.DefaultHttpxClient(event_hooks=hooks, **_transport(endpoint))
    with openai.OpenAI(
        api_key="-",
        base_url=endpoint.address,
        max_retries=_LIST_RETRIES,
        timeout=_LIST_SECONDS,
        http_client=transport,
    ) as client:
        try:
            return client.get("/models", cast_to=object)
        except openai.APIStatusError as error:
            return _refusal(error)
        except openai.APIConnectionError as error:
            return _broken(endpoint, error)
        except ValueError:
            return None


@functools.cache
def _async_client(endpoint: Endpoint, loop: asyncio.AbstractEventLoop) -> openai.AsyncOpenAI:
    """It keeps its connections, which belong to one loop. The calls layer does the retrying."""
    import openai

    async def set_headers(request: httpx2.Request) -> None:
        _set_headers(endpoint, request)

    hooks = {"request": [set_headers]}
    transport = openai.DefaultAsyncHttpxClient(event_hooks=hooks, **_transport(endpoint))
    return openai.AsyncOpenAI(
        api_key="-",
        base_url=endpoint.address,
        max_retries=0,
        timeout=openai.Timeout(None, connect=_LIST_SECONDS),
        http_client=transport,
    )


def _transport(endpoint: Endpoint) -> dict[str, Any]:
    """A redirect would send the texts elsewhere, and a proxy would take them off this computer."""
    return {"follow_redirects": False, "trust_env": not endpoint.is_local}


def _set_headers(endpoint: Endpoint, request: httpx2.Request) -> None:
    """The client adds OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS for any server."""
    if not endpoint.is_openai:
        request.headers.clear()
        request.headers["Host"] = request.url.netloc.decode()
        request.headers["User-Agent"] = f"aaf-desktop/{__version__}"
        request.headers["Accept"] = "application/json"
        if request.content:
            request.headers["Content-Type"] = "application/json"
            request.headers["Content-Length"] = str(len(request.content))
    if key := endpoint.key():
        request.headers["Authorization"] = f"Bearer {key}"


def _refusal(error: openai.APIStatusError) -> Refusal:
    response, said = error.response, error.body
    if isinstance(said, dict):
        said = said.get("message") or said.get("detail") or said
    return Refusal(response.status_code, str(said or ""), response.text, response.headers)


def _broken(endpoint: Endpoint, error: openai.APIConnectionError) -> TryAgain:
    import httpx2

    cause = error.__cause__ or error
    why = endpoint.without_traces(described(cause)).rstrip(".")
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return NoConnection(f"{endpoint.server} cannot be reached ({why})")
    return ReplyLost(f"the connection to {endpoint.server} broke ({why})")
