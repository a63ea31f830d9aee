import { Compass } from "lucide-react";
import { createBrowserRouter, Navigate, redirect, useRouteError, type RouteObject } from "react-router";
import { api, ApiError, meQuery, queryClient } from "@/api";
import type { Lazy } from "@/lib/feature";
import { publicRoutes, routes, settingsTabs } from "@/lib/registry";
import { Empty, Failure, LinkButton } from "@/ui";
import { Settings } from "./Settings";
import { Shell } from "./Shell";

const screens = (pages: [string, Lazy][]): RouteObject[] =>
  pages.map(([path, load]) => ({ path, lazy: async () => ({ Component: (await load()).default }) }));

const signIn = () => `/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`;
const isSignedOut = (error: unknown) => error instanceof ApiError && error.status === 401;

async function signedIn() {
  try {
    const settings = api.queryOptions("get", "/v1/settings");
    await Promise.all([queryClient.ensureQueryData(meQuery), queryClient.ensureQueryData(settings)]);
  } catch (error) {
    throw isSignedOut(error) ? redirect(signIn()) : error;
  }
}

// A session that ends while the app is open. The reload also forgets all that it had fetched.
queryClient.getQueryCache().subscribe(({ query }) => {
  if (isSignedOut(query.state.error) && queryClient.getQueryData(meQuery.queryKey)) location.assign(signIn());
});

function Crashed() {
  return <Failure error={useRouteError()} retry={() => location.reload()} />;
}

const notFound = (
  <Empty icon={Compass} title="There is no such page" action={<LinkButton to="/">Go to the command center</LinkButton>}>
    The link may be old or mistyped.
  </Empty>
);

const settings: RouteObject = {
  path: "/settings",
  Component: Settings,
  children: [
    { index: true, element: <Navigate replace to={settingsTabs[0]?.path ?? "/"} /> },
    ...screens(settingsTabs.map((tab) => [tab.path, tab.page])),
  ],
};

export const router = createBrowserRouter([
  {
    ErrorBoundary: Crashed,
    HydrateFallback: () => null,
    children: [
      ...screens(Object.entries(publicRoutes)),
      {
        loader: signedIn,
        shouldRevalidate: () => false,
        Component: Shell,
        children: [...screens(Object.entries(routes)), settings, { path: "*", element: notFound }],
      },
    ],
  },
]);
