// Another party's check of the HAR 1.2 schema.

import validator from "har-validator";

export const validateHar = validator.har;
