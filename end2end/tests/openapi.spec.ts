import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "../support/fixtures";

type Document = Record<string, unknown> & {
  paths: { "/healthz": { get: { responses: { "200": { description?: string } } } } };
};

test("the OpenAPI document is valid, and would not be with one description less", async ({ request }) => {
  const document = (await (await request.get("/api/v1/openapi.json")).json()) as Document;
  const validator = new Validator();
  expect(await validator.validate(document)).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");

  delete document.paths["/healthz"].get.responses["200"].description;
  expect(await new Validator().validate(document)).toMatchObject({ valid: false });
});
