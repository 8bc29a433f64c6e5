from typing import Any, cast

from django.urls import path, re_path
from ninja import NinjaAPI, Swagger
from ninja.openapi.schema import OpenAPISchema

from league import features
from league.core.api.auth import BearerToken
from league.core.api.envelope import BoundedParser, View, checked_envelope, no_such_address, operation
from league.core.api.errors import ERROR_RESPONSE, add_error_handlers

DESCRIPTION = """\
Public competitions can be read without a token. For anything else, make one on your account page or with \
`ladderhouse create_token USERNAME`, and send it as `Authorization: Bearer TOKEN`. Every mistake is answered with \
`{"detail": "its cause"}`."""


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        schema = super().get_openapi_schema(**options)
        for methods in schema["paths"].values():
            for method, details in methods.items():
                details["responses"]["4XX"] = ERROR_RESPONSE
                if method == "get":
                    details["security"] = [*details["security"], {}]
        return schema


api = Api(
    title="Ladderhouse API",
    version="1",
    description=DESCRIPTION,
    urls_namespace="api",
    auth=BearerToken(),
    parser=BoundedParser(),
    docs=Swagger({"defaultModelsExpandDepth": -1}),
)
add_error_handlers(api)
api.add_decorator(operation)
for module in features.load("api"):
    if endpoints := getattr(module, "router", None):
        api.add_router("", endpoints)

patterns, app, namespace = api.urls
for pattern in patterns:
    pattern.callback = checked_envelope(cast(View, pattern.callback))
# Ninja's last pattern is the root, where it has nothing to serve.
patterns[-1] = re_path(r"^[\s\S]*$", no_such_address, name="no-such-address")

urlpatterns = [
    path("api/v1/", ([path("", no_such_address, name="api-root"), *patterns], app, namespace)),
]
