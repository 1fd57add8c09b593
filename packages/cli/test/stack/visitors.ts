import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { text } from "node:stream/consumers";

interface Visit {
  /** Makes it a POST. */
  form?: string;
  from?: string;
  signal?: AbortSignal;
}

/** Browsers behind a load balancer, which passes their addresses on. */
export function createVisitors(url: string, authority: string) {
  const ca = readFileSync(authority);
  let visits = 0;

  /** Gives the status, once the whole answer has come. */
  async function visit(path: string, { form, from, signal }: Visit = {}) {
    const headers = {
      "content-type": "application/x-www-form-urlencoded",
      "content-length": form?.length ?? 0,
      "user-agent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
      "x-forwarded-for": from ?? `198.51.100.${1 + (visits++ % 41)}`,
    };
    const method = form === undefined ? "GET" : "POST";

    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request(url + path, { method, headers, ca, signal }, resolve)
        .on("error", reject)
        .end(form),
    );

    await text(response);

    return response.statusCode;
  }

  return {
    visit,
    checkOut: (signal?: AbortSignal) => visit("/checkout/", { form: "", signal }),

    /** One minute's browsing. Now and then someone mistypes a password, or a scanner comes by. */
    async browse(minute: number) {
      await visit("/products/");
      await visit(`/products/${1 + (minute % 20)}/`);
      await visit(`/products/${1 + ((minute * 7) % 20)}/`);

      if (minute % 4 === 0) {
        await visit("/login/", { form: `password=${minute % 28 === 0 ? "wrong" : "right"}` });
      }

      if ((minute * minute) % 37 < 4) {
        await visit("/wp-login.php", { from: "192.0.2.9" });
      }
    },
  };
}
