from functools import cache
from urllib.request import urlopen

from django.conf import settings
from django.http import JsonResponse

from .models import Order, Product
from .pricing import total_of
from .tasks import send_receipt


@cache
def queue():
    # Imported late, since these would double the time of each `manage.py`.
    from redis import Redis
    from rq import Queue

    return Queue(connection=Redis.from_url(settings.ENV["REDIS_URL"]))


def stock():
    with urlopen(settings.ENV["WAREHOUSE"]) as answer:
        return int(answer.read())


def health(request):
    return JsonResponse({"ok": True})


def products(request):
    return JsonResponse({"products": list(Product.objects.values()), "stock": stock()})


def product(request, number):
    return JsonResponse({"price": Product.objects.get(id=number).price, "stock": stock()})


def checkout(request):
    cart = {"items": [{"price": 12}, {"price": 30}]}
    order = Order.objects.create(total=total_of(cart))
    queue().enqueue(send_receipt, order.id)

    return JsonResponse({"order": order.id})


def login(request):
    is_right = request.POST.get("password") == "right"

    return JsonResponse({"ok": is_right}, status=200 if is_right else 401)
