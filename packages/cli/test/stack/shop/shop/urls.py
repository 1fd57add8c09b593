from django.urls import path

from store import views

urlpatterns = [
    path("health/", views.health),
    path("products/", views.products),
    path("products/<int:number>/", views.product),
    path("checkout/", views.checkout),
    path("login/", views.login),
]
