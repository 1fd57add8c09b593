// A shop lets its sellers write their own shipping rules. No rule can harm the shop.
import { createSandbox } from "@watch/sandbox";

const RULES = {
  "by weight": `
    local grams = 0
    for _, item in ipairs(order.items) do grams = grams + item.grams end
    return rates.per_kilo(order.country) * math.ceil(grams / 1000)`,
  "unknown country": `return rates.per_kilo("XX")`,
  "endless loop": `while true do pcall(function() while true do end end) end`,
  "memory hog": `local hoard = {} for i = 1, 1e9 do hoard[i] = ("x"):rep(1e6) .. i end`,
  "file reader": `return io.open("package.json"):read("a")`,
};

const CENTS_PER_KILO = new Map([
  ["DE", 450],
  ["NZ", 1900],
]);

const order = { country: "DE", items: [{ grams: 1200 }, { grams: 300 }] };

const rates = {
  /**
   * It may be asynchronous: to the script it is a plain call.
   * @param {string} country
   */
  async per_kilo(country) {
    if (!CENTS_PER_KILO.has(country)) {
      throw new Error(`we do not ship to ${country}`);
    }

    return CENTS_PER_KILO.get(country);
  },
};

const sandbox = createSandbox({ cpuMs: 1000, memoryBytes: 8 * 1024 * 1024 });

for (const [name, code] of Object.entries(RULES)) {
  const result = await sandbox.run(code, { globals: { order, rates } });

  if (result.ok) {
    console.log(`${name}: ${result.value} cents`);
  } else {
    console.log(`${name}: stopped (${result.error.code}) ${result.error.message.split("\n")[0]}`);
  }
}

await sandbox.close();
