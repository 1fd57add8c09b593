"""Opens a connection for each page of the export, and closes none."""

import signal

import psycopg2

from shop.settings import ENV

connections = []

try:
    while True:
        connections.append(psycopg2.connect(ENV["DATABASE_URL"], application_name="export"))
except psycopg2.OperationalError:
    print("stuck", flush=True)
    signal.pause()
