urlpatterns: list = []  # TODO(ops): healthz and the first-run link
