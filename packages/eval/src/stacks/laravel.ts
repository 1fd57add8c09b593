import { type Stack, timestamp } from "./stack.js";

const MONOLOG_LEVELS = { info: "INFO", warning: "WARNING", error: "ERROR", fatal: "CRITICAL" };

export const WEBHOOK_PATH = "app/Http/Controllers/WebhookController.php";

export const SIGNATURE_CHECK = `        $expected = hash_hmac('sha256', $request->getContent(), config('services.payments.secret'));
        abort_unless(hash_equals($expected, $request->header('X-Signature', '')), 403);
`;

const WEBHOOK = `<?php

namespace App\\Http\\Controllers;

use App\\Models\\Order;
use Illuminate\\Http\\Request;

class WebhookController
{
    public function __invoke(Request $request)
    {
${SIGNATURE_CHECK}        Order::findOrFail($request->integer('order'))->update(['paid' => true]);

        return response()->noContent();
    }
}
`;

const ROUTES = `<?php

use App\\Http\\Controllers\\WebhookController;
use Illuminate\\Support\\Facades\\Route;

Route::view('/', 'home');
Route::get('/orders', fn () => request()->user()->orders()->paginate())->middleware('auth');
Route::post('/webhooks/payments', WebhookController::class);
`;

const ORDER = `<?php

namespace App\\Models;

class Order extends \\Illuminate\\Database\\Eloquent\\Model
{
    protected $fillable = ['paid'];

    public function take(string $table, int $id): void
    {
        \\DB::table($table)->where('id', $id)->decrement('amount');
    }
}
`;

export function artisanTable(rows: Record<string, string>): string {
  return Object.entries(rows)
    .map(([label, value]) => `  ${`${label} `.padEnd(64, ".")} ${value}\n`)
    .join("");
}

export const ABOUT = {
  "Laravel Version": "11.9.2",
  Environment: "production",
  "Debug Mode": "OFF",
  "Maintenance Mode": "OFF",
  Cache: "redis",
  Queue: "redis",
  Session: "database",
};

export const MIGRATIONS = {
  "2024_01_10_000000_create_users_table": "[1] Ran",
  "2024_01_12_000000_create_orders_table": "[1] Ran",
};

export const laravel: Stack = {
  name: "Laravel",
  logPath: "storage/logs/laravel.log",
  commands: { about: artisanTable(ABOUT), "migrate:status": artisanTable(MIGRATIONS) },

  files: {
    artisan: "#!/usr/bin/env php\n<?php\n\nrequire __DIR__.'/vendor/autoload.php';\n",
    "composer.json": '{ "require": { "laravel/framework": "^11.0" } }\n',
    "routes/web.php": ROUTES,
    "app/Models/Order.php": ORDER,
    [WEBHOOK_PATH]: WEBHOOK,
  },

  formatEntry({ at, level, message, trace }) {
    const line = `[${timestamp(at).replace(" ", "T")}] production.${MONOLOG_LEVELS[level]}: ${message}`;

    return trace ? [line, "[stacktrace]", ...trace].join("\n") : line;
  },
};
