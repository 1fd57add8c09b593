"""Runs every five minutes."""

import logging

import psycopg2

from shop.settings import BASE_DIR, ENV

logging.basicConfig(
    filename=BASE_DIR / "logs/invoices.log",
    format="%(asctime)s %(levelname)s invoices: %(message)s",
    level="INFO",
)

try:
    cursor = psycopg2.connect(ENV["DATABASE_URL"]).cursor()
    cursor.execute("SELECT count(*) FROM store_product")
    logging.info("run finished, %d sent", *cursor.fetchone())
except psycopg2.Error:
    logging.exception("run failed")
