// Issues one document and saves its PDF, with Node 18 or later and no package.
//
//     export SERVICE_URL=http://127.0.0.1:8080 CLIENT_ID=... CLIENT_SECRET=...
//     node issue.mjs parcel-8120-delivered document.json evidence.pdf
//
// The first argument is the idempotency key. Make it from the event that you record: then
// running this again, even after a crash, gives the same PDF and is not charged again.

import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

const MAX_ATTEMPTS = 12;
const TIMEOUT_MS = 300_000; // for a whole transfer; the service itself answers 504 after 30 s of work
const RETRIED_CODES = ["invalid_token", "request_in_progress", "incomplete_body"];

/** An answer that is no success. */
class Refusal extends Error {
  /** @param {Response} answer @param {Buffer} body */
  constructor(answer, body) {
    super(`${answer.status} ${body.toString().trim()}`);
    try {
      this.code = JSON.parse(body.toString()).code;
    } catch {
      // A proxy's own page.
    }
    this.transient = answer.status >= 500 || [408, 429].includes(answer.status) || RETRIED_CODES.includes(this.code);
    this.retryAfter = Number(answer.headers.get("Retry-After")) || 0;
  }
}

/** No whole answer came. The service may have done the work all the same. */
class BrokenConnection extends Error {
  transient = true;
  retryAfter = 0;
}

/**
 * Repeats attempt for as long as sending the same request again can help.
 * @param {() => Promise<Buffer>} attempt
 */
async function withRetries(attempt) {
  for (let number = 1; ; number++) {
    try {
      return await attempt();
    } catch (error) {
      if (!error.transient || number === MAX_ATTEMPTS) throw error;
      // All who were refused are told the same instant, so the jitter comes on top of it.
      const pause = error.retryAfter + Math.random() * Math.min(30, 2 ** number / 4);
      console.error(`Trying again in ${pause.toFixed(1)} s after ${error.message}`);
      await sleep(pause * 1000);
    }
  }
}

/** @typedef {{id: string, url: string, sha256: string}} Result */

/** Keep one for all your calls: it keeps its token until the service refuses that. */
class Client {
  #url;
  #credentials;
  #token = "";

  /** @param {string} url @param {string} clientId @param {string} secret */
  constructor(url, clientId, secret) {
    this.#url = url.replace(/\/+$/, "");
    this.#credentials = new URLSearchParams({ grant_type: "client_credentials", client_id: clientId, client_secret: secret });
  }

  /**
   * Takes the document as bytes, so that every attempt sends the same.
   * @param {string} key @param {Buffer} document @returns {Promise<Result>}
   */
  async issue(key, document) {
    const headers = { "Idempotency-Key": key, "Content-Type": "application/json" };
    const answer = await withRetries(() => this.#call("/api/v1/evidence", { method: "POST", headers, body: document }));
    return JSON.parse(answer.toString()).results[0];
  }

  /** @param {Result} result */
  async download(result) {
    const pdf = await withRetries(() => this.#call(result.url, {}));
    if (createHash("sha256").update(pdf).digest("hex") !== result.sha256) {
      throw new Error(`the download of ${result.id} does not have its digest`);
    }
    return pdf;
  }

  /** @param {string} path @param {RequestInit} options */
  async #call(path, options) {
    this.#token ||= JSON.parse(String(await this.#send("/oauth/token", { method: "POST", body: this.#credentials }))).access_token;
    try {
      return await this.#send(path, { ...options, headers: { ...options.headers, Authorization: `Bearer ${this.#token}` } });
    } catch (error) {
      if (error.code === "invalid_token") this.#token = "";
      throw error;
    }
  }

  /** @param {string} path @param {RequestInit} options */
  async #send(path, options) {
    // Made outside the try, since a wrong URL or header is no reason to try again. A redirect would turn a POST into a GET.
    const request = new Request(this.#url + path, { ...options, redirect: "manual" });
    let answer, body;
    try {
      answer = await fetch(request, { signal: AbortSignal.timeout(TIMEOUT_MS) });
      body = Buffer.from(await answer.arrayBuffer());
    } catch (cause) {
      throw new BrokenConnection(String(cause.cause ?? cause), { cause });
    }
    if (!answer.ok) throw new Refusal(answer, body);
    return body;
  }
}

const [key, document, output] = process.argv.slice(2);
const { SERVICE_URL, CLIENT_ID, CLIENT_SECRET } = process.env;
try {
  if (!output || !SERVICE_URL || !CLIENT_ID || !CLIENT_SECRET) {
    throw new Error("set SERVICE_URL, CLIENT_ID and CLIENT_SECRET, and run: node issue.mjs KEY DOCUMENT.json OUTPUT.pdf");
  }
  const client = new Client(SERVICE_URL, CLIENT_ID, CLIENT_SECRET);
  const result = await client.issue(key, await readFile(document));
  await writeFile(output, await client.download(result));
  console.log(result.id);
} catch (error) {
  console.error(`Failed: ${error.message}`);
  process.exitCode = 1;
}
