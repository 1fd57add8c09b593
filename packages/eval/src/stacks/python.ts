import { type Stack, timestamp } from "./stack.js";

const LOGGING_LEVELS = { info: "INFO", warning: "WARNING", error: "ERROR", fatal: "CRITICAL" };

const VIEWS = `from django.contrib.auth.decorators import login_required
from django.db import connection
from django.http import JsonResponse


@login_required
def orders(request):
    with connection.cursor() as cursor:
        cursor.execute("SELECT id, cents FROM orders WHERE user_id = %s LIMIT 50", [request.user.id])
        return JsonResponse({"orders": cursor.fetchall()})
`;

const URLS = `from django.urls import path
from . import views

urlpatterns = [path("orders", views.orders)]
`;

const SETTINGS = `import os

DEBUG = False
ALLOWED_HOSTS = ["shop.example.com"]
ROOT_URLCONF = "shop.urls"
SECRET_KEY = os.environ["APP_SECRET"]
`;

export const TASKS = ["export_invoices", "sync_warehouse", "archive_receipts"];

/** Each takes four lines, of which the second does the work. */
const TASKS_FILE = TASKS.map(
  (name) => `def ${name}(text):\n    open("/var/spool/shop/${name}", "w").write(text)\n`,
).join("\n\n");

export const python: Stack = {
  name: "Python",
  logPath: "logs/django.log",

  commands: {
    "django:check": "System check identified no issues (0 silenced).\n",
    "django:migrations": "[X]  auth.0001_initial\n[X]  shop.0001_initial\n",
  },

  files: {
    "manage.py":
      "from django.core.management import execute_from_command_line\n\nexecute_from_command_line()\n",
    "requirements.txt": "Django~=5.2\n",
    "shop/settings.py": SETTINGS,
    "shop/tasks.py": TASKS_FILE,
    "shop/urls.py": URLS,
    "shop/views.py": VIEWS,
  },

  formatEntry({ at, level, message, trace }) {
    const line = `${timestamp(at)} ${LOGGING_LEVELS[level]} shop: ${message}`;

    return trace ? [line, "Traceback (most recent call last):", ...trace].join("\n") : line;
  },
};
