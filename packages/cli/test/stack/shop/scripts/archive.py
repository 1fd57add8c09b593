"""Locks the orders, and never commits."""

import signal

import psycopg2

from shop.settings import ENV

connection = psycopg2.connect(ENV["DATABASE_URL"], application_name="archive")
connection.cursor().execute("LOCK TABLE store_order")
print("stuck", flush=True)
signal.pause()
