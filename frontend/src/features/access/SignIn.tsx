import { useState } from "react";
import { Link } from "react-router";
import { api, client, reply } from "@/api";
import { useFilters } from "@/lib/url";
import { Button, Form, Notice, PublicPage } from "@/ui";
import { pathOnThisSite } from "./next";
import { CodeField, CurrentPassword, EmailField } from "./parts";

export default function SignIn() {
  const [{ next, sso }] = useFilters();
  const [codeNeeded, setCodeNeeded] = useState(false);
  const options = api.useQuery("get", "/v1/auth/options").data;
  const destination = pathOnThisSite(next, location.origin);

  async function signIn(field: (name: string) => string) {
    const body = { email: field("email"), password: field("password"), code: field("code") || null };
    if ((await reply(client.POST("/v1/auth/sign-in", { body }))).code_needed) setCodeNeeded(true);
    else location.assign(destination);
  }

  return (
    <PublicPage title="Sign in">
      {sso && (
        <Notice tone="bad">
          {sso === "stranger"
            ? "That address is not a member of any organisation here. Ask an owner to invite it."
            : "Single sign-on did not work. Try again, or ask whoever runs Settle to look at its log."}
        </Notice>
      )}
      {options?.single_sign_on && (
        <Button
          className="w-full"
          onClick={() => location.assign(`/v1/auth/sso/start?next=${encodeURIComponent(destination)}`)}
        >
          Continue with single sign-on
        </Button>
      )}
      <Form
        submit="Sign in"
        onSubmit={signIn}
        buttons={
          <Link to="/forgot-password" className="link mr-auto">
            Forgot your password?
          </Link>
        }
      >
        <EmailField />
        <CurrentPassword label="Password" />
        {codeNeeded && (
          <CodeField hint="The six digits that your authenticator app shows, or one of your recovery codes." />
        )}
      </Form>
    </PublicPage>
  );
}
