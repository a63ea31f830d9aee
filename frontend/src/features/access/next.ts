/** Where to go after signing in: the path that was asked for, if it is one of this site's. */
export function pathOnThisSite(asked: string | undefined, origin: string) {
  const url = URL.parse(asked ?? "/", origin);
  return url?.origin === origin && !url.pathname.startsWith("//") ? url.pathname + url.search : "/";
}
