import { useState } from "react";
import { client, reply, useAct, useMe, type Schemas } from "@/api";
import { Button, Card, Field, Form, FormDialog, Input, Status } from "@/ui";
import { CodeField, CurrentPassword, NewPassword } from "./parts";

export default function Account() {
  const { member, has_password } = useMe();
  return (
    <>
      <Card title="My account" description={member.email}>
        <Form
          submit="Save"
          done="Saved."
          onSubmit={(field) => reply(client.PATCH("/v1/me", { body: { name: field("name") } }))}
        >
          <Field label="Name" hint="Shown beside what you propose and approve.">
            <Input name="name" defaultValue={member.name} required maxLength={300} className="max-w-sm" />
          </Field>
        </Form>
      </Card>
      {has_password ? (
        <>
          <Password />
          <Authenticator />
        </>
      ) : (
        <Card title="Password">
          <p className="text-muted">You have no password here. To choose one, ask an owner for a link.</p>
        </Card>
      )}
    </>
  );
}

function Password() {
  const change = (field: (name: string) => string) =>
    reply(
      client.POST("/v1/me/password", { body: { password: field("password"), new_password: field("new_password") } }),
    );
  const dialog = (
    <FormDialog
      title="Change password"
      trigger={<Button>Change password</Button>}
      submit="Change password"
      done="Your password is changed."
      onSubmit={change}
    >
      <CurrentPassword />
      <NewPassword />
    </FormDialog>
  );
  return (
    <Card title="Password" actions={dialog}>
      <p className="text-muted">Changing it signs you out everywhere else.</p>
    </Card>
  );
}

function Authenticator() {
  const { has_totp } = useMe();
  const [offer, setOffer] = useState<Schemas["TotpOffer"]>();
  const begin = useAct(async () => setOffer(await reply(client.POST("/v1/me/totp/offer"))));
  const turnOff = (
    <FormDialog
      danger
      title="Turn off two-step sign-in"
      description="Your password alone will then sign you in."
      trigger={<Button>Turn off</Button>}
      submit="Turn off"
      onSubmit={(field) => reply(client.POST("/v1/me/totp/off", { body: { password: field("password") } }))}
    >
      <CurrentPassword />
    </FormDialog>
  );
  return (
    <Card
      title="Two-step sign-in"
      actions={
        has_totp ? (
          turnOff
        ) : (
          <Button busy={begin.isPending} onClick={() => begin.mutate()}>
            Set up
          </Button>
        )
      }
    >
      <p className="text-muted">
        <Status value={has_totp ? "on" : "off"} tone={has_totp ? "good" : "neutral"} /> Asks for a code from an
        authenticator app as well as your password. If you lose your phone, an owner's reset link turns it off.
      </p>
      {offer && (
        <FormDialog
          open
          onOpenChange={() => setOffer(undefined)}
          title="Set up two-step sign-in"
          description="Scan this with an authenticator app, or type the key into it."
          submit="Turn on"
          done="Two-step sign-in is on."
          onSubmit={(field) =>
            reply(
              client.POST("/v1/me/totp/on", {
                body: { secret: offer.secret, code: field("code"), password: field("password") },
              }),
            )
          }
        >
          <img
            src={offer.qr_code}
            alt="QR code of the key"
            className="mx-auto size-48 rounded-lg"
            style={{ background: "white" }}
          />
          <code className="block text-center">{offer.secret.replace(/.{4}(?!$)/g, "$& ")}</code>
          <CodeField />
          <CurrentPassword />
        </FormDialog>
      )}
    </Card>
  );
}
