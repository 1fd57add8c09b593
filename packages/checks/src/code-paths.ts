const NOT_CODE = [
  /\.(md|markdown|rst|adoc|pdf|pot?|s?css|less|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|mp[34])$/i,
  /(^|\/)(readme|licen[cs]e|changelog|authors|codeowners)(\.txt)?$/i,
  /(^|\/)(\.gitignore|\.gitattributes|\.editorconfig)$/,
  /(^|\/)(public|static)\/.*\.(html?|txt|xml)$/,
  /^(docs?|tests?|spec|\.github)\//,
  /(^|\/)(__tests__\/|test_\w+\.py$)|[._](test|spec)\.\w+$/,
];

/** Whether a change to this file can change what the application does. In doubt, it can. */
export function isCode(path: string): boolean {
  return !NOT_CODE.some((pattern) => pattern.test(path));
}
