from django.db import models


class Product(models.Model):
    price = models.IntegerField()


class Order(models.Model):
    total = models.IntegerField()
