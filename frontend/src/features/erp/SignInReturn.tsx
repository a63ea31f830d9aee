import { useEffect, useRef } from "react";
import { Navigate, useSearchParams } from "react-router";
import { client, useAct } from "@/api";
import { LinkButton, Loading, Notice, Page } from "@/ui";

/** Where a service sends a person back to after they have signed in there. */
export default function SignInReturn() {
  const [params] = useSearchParams();
  const body = {
    state: params.get("state") ?? "",
    code: params.get("code") ?? "",
    realm_id: params.get("realmId") ?? "",
  };
  const finish = useAct(() => client.POST("/v1/connection-sign-ins", { body }), { done: "Connected", inline: true });
  const declined = params.has("error") || !body.state;
  const sent = useRef(false); // the code works once
  useEffect(() => {
    if (!sent.current && !declined) finish.mutate();
    sent.current = true;
  });
  if (finish.isSuccess) return <Navigate to="/settings/connections" replace />;
  const problem = declined ? "The sign-in was not completed, so nothing was connected." : finish.error?.message;
  return (
    <Page title="Connecting" narrow>
      {problem ? (
        <Notice tone="bad" action={<LinkButton to="/settings/connections">Connections</LinkButton>}>
          {problem}
        </Notice>
      ) : (
        <Loading rows={2} />
      )}
    </Page>
  );
}
