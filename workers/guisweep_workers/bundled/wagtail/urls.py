"""The stock project's pages, and the files that are uploaded to it."""

from django.conf import settings
from django.urls import include, path
from django.views.static import serve

urlpatterns = [
    path("media/<path:path>", serve, {"document_root": settings.MEDIA_ROOT}),
    path("", include("stock.urls")),
]
