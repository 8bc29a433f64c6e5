from django.contrib import admin


class LadderhouseAdminSite(admin.AdminSite):
    """TODO(admin)"""
