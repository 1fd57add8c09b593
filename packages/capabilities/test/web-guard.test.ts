import { describe, expect, it } from "vitest";
import { createMask } from "../src/index.js";
import { checkAddresses, checkUrl } from "../src/web/guard.js";
import { isPublicAddress } from "../src/web/public-address.js";

// These functions only compare text, so addresses that are not ours are safe to name here.

describe("address ranges", () => {
  it.each([
    ...["0.0.0.0", "0.255.255.255", "10.0.0.0", "10.255.255.255", "100.64.0.0", "100.127.255.255"],
    ...["127.0.0.1", "127.255.255.255", "169.254.0.0", "169.254.255.255", "172.16.0.0"],
    ...["172.31.255.255", "192.0.0.255", "192.0.2.1", "192.88.99.1", "192.168.255.255"],
    ...["198.18.0.0", "198.19.255.255", "198.51.100.1", "203.0.113.1", "224.0.0.0"],
    ...["255.255.255.255", "::", "::1", "::7f00:1", "::ffff:127.0.0.1", "::ffff:11.0.0.0"],
    ...["64:ff9b::7f00:1", "100:0:0:1::1", "fc00::1", "fe80::1%eth0", "ff02::1", "4000::"],
    ...["2001::1", "2001:1ff::1", "2001:db8::1", "2002:7f00:1::", "3fff:fff::1", "localhost", ""],
  ])("closes %s", (address) => {
    expect(isPublicAddress(address)).toBe(false);
  });

  it.each([
    ...["9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0", "172.15.255.255"],
    ...["172.32.0.0", "192.0.1.0", "198.20.0.0", "223.255.255.255", "2001:200::", "2003::"],
  ])("leaves %s open", (address) => {
    expect(isPublicAddress(address)).toBe(true);
  });

  it("refuses a name when any one of its addresses is private", () => {
    const url = new URL("https://shop.test");

    expect(() => checkAddresses(url, ["11.0.0.0", "2003::"], {})).not.toThrow();
    expect(() => checkAddresses(url, ["11.0.0.0", "::1"], {})).toThrow("private");
  });
});

describe("host lists", () => {
  const check = (entry, url) => () => checkUrl(url, createMask(), { onlyHosts: [entry] });

  it.each([
    ["shop.test", "https://SHOP.test.:8443/a"],
    [" Shop.Test:443 ", "https://shop.test"],
    ["shop.test:80", "http://shop.test"],
    ["http://shop.test:3000/", "http://shop.test:3000/up"],
    ["*.shop.test", "https://eu.api.shop.test"],
    ["::1", "http://[::1]:3000"],
    ["[::1]:3000", "http://[0::1]:3000"],
    ["bücher.test", "http://xn--bcher-kva.test"],
  ])("%s covers %s", (entry, url) => {
    expect(check(entry, url)).not.toThrow();
  });

  it.each([
    ["shop.test", "https://shop.test.other.test"],
    ["shop.test", "https://api.shop.test"],
    ["shop.test:80", "https://shop.test"],
    ["*.shop.test", "https://myshop.test"],
    ["[::1]:3000", "http://[::1]:3001"],
  ])("%s does not cover %s", (entry, url) => {
    expect(check(entry, url)).toThrow("only_hosts");
  });

  it("names an entry that is no host", () => {
    expect(check("a b", "http://shop.test")).toThrow('"a b"');
  });
});
