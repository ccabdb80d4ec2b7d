// Small PDFs for tests.

import { deflateSync } from "node:zlib";

/** A page's content that is one picture, as a scan is. */
export const SCAN = Buffer.from("q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q");

const drawn = (text) =>
  `BT /F 10 Tf 12 TL 50 760 Td ${text.replace(/[\\()]/g, "\\$&").replace(/^.*$/gm, "($&) '")} ET`;

/** Each page is lines of text, a `Buffer` of content, or `{ filter, data }` for content that is encoded already. */
export function pdf(...pages) {
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${4 + index * 2} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
  ];
  for (const page of pages) {
    const { filter = "/FlateDecode", data } = page.data
      ? page
      : { data: deflateSync(Buffer.isBuffer(page) ? page : drawn(page)) };
    objects.push(
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>/Contents ${objects.length + 2} 0 R>>`,
      `<</Filter${filter}/Length ${data.length}>>stream\n${data.toString("latin1")}\nendstream`,
    );
  }
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + trailer, "latin1");
}

export function sendPdf(response, file, headers) {
  response.writeHead(200, { "content-type": "application/pdf", "content-length": file.length, ...headers });
  response.end(file);
}
