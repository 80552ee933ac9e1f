import { Modal } from "@mantine/core";
import { useState } from "react";
import { Redirect, Route, Switch, useSearch } from "wouter";

import { Forgot, NoWorkspace, SignIn, SignInAgain, SignUp } from "../account/SignIn";
import { UseLink } from "../account/UseLink";
import type { Schemas } from "../api/client";
import { Loaded } from "../ui/states";
import { Frame } from "./Frame";
import { useSession } from "./session";

export function App() {
  const session = useSession();
  // When a session ends, the screen stays under the sign-in form, and keeps what was being typed.
  const [known, setKnown] = useState(session.data);
  if (session.data && session.data !== known) setKnown(session.data);
  return (
    <Loaded query={session}>
      {(me) => (
        <>
          <Screens me={me ?? known ?? null} />
          {!me && known && (
            <Modal.Root opened fullScreen onClose={() => undefined} zIndex={500}>
              <Modal.Content aria-label="Sign in again">
                <SignInAgain email={known.email} />
              </Modal.Content>
            </Modal.Root>
          )}
        </>
      )}
    </Loaded>
  );
}

function Screens({ me }: { me: Schemas["SignedIn"] | null }) {
  const search = useSearch();
  const home = me?.workspaces[0];
  return (
    <Switch>
      <Route path="/link">
        <UseLink me={me} />
      </Route>
      <Route path="/sign-up">
        <SignUp email={me?.email} />
      </Route>
      {!me && (
        <Route path="/forgot">
          <Forgot />
        </Route>
      )}
      {/* Shown in place, so that the address that was asked for is there after signing in. */}
      {!me && (
        <Route>
          <SignIn failure={new URLSearchParams(search).get("sso")} />
        </Route>
      )}
      <Route path="/w/:id" nest>
        {({ id }) => {
          const workspace = me?.workspaces.find((workspace) => workspace.id === id);
          return me && workspace ? <Frame me={me} workspace={workspace} /> : <Redirect to="~/" replace />;
        }}
      </Route>
      <Route>{home ? <Redirect to={`/w/${home.id}`} replace /> : <NoWorkspace />}</Route>
    </Switch>
  );
}
