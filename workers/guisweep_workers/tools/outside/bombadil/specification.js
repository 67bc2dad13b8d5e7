// Bombadil's defaults, except that it may always wait. It would end on a page that is still loading.
import { weighted } from "@antithesishq/bombadil/browser";
import { defaultActions } from "@antithesishq/bombadil/browser/defaults";

export * from "@antithesishq/bombadil/browser/defaults/properties";
export const patientActions = weighted([[1000, defaultActions], [1, "Wait"]]);
