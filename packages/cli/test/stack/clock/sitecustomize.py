# libfaketime 0.9.10 makes time.sleep fail when it leaves the monotonic clock alone.
import select
import time

time.sleep = lambda seconds: select.select([], [], [], seconds)
