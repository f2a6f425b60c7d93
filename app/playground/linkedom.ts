/** Stands in for linkedom in the page's bundle, since a browser has a document of its own. */
export const parseHTML = (): { document: Document } => ({ document });
