// Uses the API through types generated from its OpenAPI description:
//   openapi-typescript $SERVICE_URL/openapi.json -o vidimus.d.ts
import createClient from "openapi-fetch";
import type { components, paths } from "./vidimus.js";

declare const process: { env: Record<string, string> };
const { SERVICE_URL: baseUrl, CLIENT_ID, CLIENT_SECRET } = process.env;

const { data: token } = await createClient<paths>({ baseUrl }).POST("/oauth/token", {
  headers: { "Content-Type": "application/x-www-form-urlencoded" },
  body: { grant_type: "client_credentials", client_id: CLIENT_ID, client_secret: CLIENT_SECRET },
});
const api = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token?.access_token}` } });

const document: components["schemas"]["Document"] = {
  title: "Proof of delivery",
  reference: "parcel-7731",
  facts: [{ label: "Parcels", value: 2 }],
  checks: [{ name: "One-time code", result: "passed" }],
  events: [{ at: "2026-03-04T09:30:00+01:00", actor: "Courier", action: "Delivered" }],
  data: { route: ["depot", "door"] },
};
const params = { header: { "Idempotency-Key": "parcel-7731-delivered" } };
const issued = await api.POST("/api/v1/evidence", { params, body: document });
if (issued.error || typeof issued.data === "string") throw new Error(JSON.stringify(issued.error));
const { id, size, status } = issued.data.results[0];
console.log("issued:", status);

const file = await api.GET("/api/v1/evidence/{id}/pdf", { params: { path: { id } }, parseAs: "arrayBuffer" });
console.log("whole:", file.data?.byteLength === size);

const conflict = await api.POST("/api/v1/evidence/batch", { params, body: { documents: [document] } });
console.log("reused key:", conflict.error?.code);

const page = await api.GET("/api/v1/evidence", { params: { query: { reference: "parcel-7731", limit: 10 } } });
console.log("listed:", page.data?.items.length, page.data?.next);

const erased = await api.DELETE("/api/v1/evidence/{id}", { params: { path: { id } } });
console.log("erased:", erased.response.status);

const usage = await api.GET("/api/v1/usage");
console.log("charged:", usage.data?.charged);
