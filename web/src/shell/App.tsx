import { Redirect, Route, Switch, useSearch } from "wouter";

import { Forgot, NoWorkspace, SignIn, SignUp } from "../account/SignIn";
import { UseLink } from "../account/UseLink";
import { Loaded } from "../ui/states";
import { Frame } from "./Frame";
import { useSession } from "./session";

export function App() {
  const session = useSession();
  const search = useSearch();
  return (
    <Loaded query={session}>
      {(me) => {
        const home = me?.workspaces[0];
        return (
          <Switch>
            <Route path="/link">
              <UseLink me={me} />
            </Route>
            {!me && (
              <Route path="/sign-up">
                <SignUp />
              </Route>
            )}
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
      }}
    </Loaded>
  );
}
