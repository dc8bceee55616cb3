"""Every use of Streamlit's private parts. They are why its version is pinned, and the browser tests cover each."""

import json
from collections.abc import Mapping
from typing import Any

from streamlit import net_util
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME
from streamlit.web.server.starlette.starlette_websocket import _get_signed_cookie_with_chunks


def stop_address_lookups() -> None:
    """Streamlit asks outside services for the machine's address on seeing a foreign Origin."""
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def release_upload(file_id: str) -> None:
    """Drop Streamlit's own copy of an upload, which it would keep until the session ends."""
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def expire_sessions() -> None:
    """Sessions whose users left expire only when their store is next used, which on an idle server is never."""
    Runtime.instance()._session_mgr.list_sessions()


def signed_in_user(cookies: Mapping[str, str]) -> dict[str, Any]:
    """The claims in a request's sign-in cookie, if its signature holds."""
    return json.loads(_get_signed_cookie_with_chunks(dict(cookies), USER_COOKIE_NAME) or "{}")
