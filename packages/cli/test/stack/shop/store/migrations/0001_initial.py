from django.db import migrations, models


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            "Product", [("id", models.AutoField(primary_key=True)), ("price", models.IntegerField())]
        ),
        migrations.CreateModel(
            "Order", [("id", models.AutoField(primary_key=True)), ("total", models.IntegerField())]
        ),
        migrations.RunSQL("INSERT INTO store_product (price) SELECT generate_series(10, 29)"),
    ]
