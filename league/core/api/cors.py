"""Lets a script on any website read what the API shows to a stranger."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]

PREFIX = "/api/v1/"
READS = ("GET", "HEAD")
# Without Authorization among the headers, a browser refuses to send a token. It never sends cookies to "*".
PREFLIGHT = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": ", ".join(READS),
    "Access-Control-Allow-Headers": "Cache-Control, Content-Type",
    "Access-Control-Max-Age": "86400",
}


def allow_public_reads(get_response: View) -> View:
    """This is middleware, so that a script can also read an error that arose outside the API's own views."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(PREFIX):
            return get_response(request)
        if request.method == "OPTIONS" and request.META.get("HTTP_ACCESS_CONTROL_REQUEST_METHOD") in READS:
            return HttpResponse(status=204, headers=PREFLIGHT)
        response = get_response(request)
        if request.method in READS and "HTTP_AUTHORIZATION" not in request.META:
            response["Access-Control-Allow-Origin"] = "*"
            response["Access-Control-Expose-Headers"] = "Retry-After"
        return response

    return middleware
