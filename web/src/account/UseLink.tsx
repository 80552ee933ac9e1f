import { type Schemas, api, dataOf, http } from "../api/client";
import { Form, To } from "../ui/controls";
import { useFields } from "../ui/hooks";
import { Failure, Loading } from "../ui/states";
import { Email, Gate, Password, SingleSignOn } from "./Gate";

/** An invitation or a password reset. Its token is in the fragment, which browsers send to no server. */
export function UseLink({ me }: { me: Schemas["SignedIn"] | null }) {
  const token = location.hash.slice(1);
  const { data: link, error } = api.useQuery("post", "/v1/links/inspect", { body: { token } }, { staleTime: Infinity });
  const { values, field } = useFields({ password: "" });
  if (!link) {
    return (
      <Gate title="Open a link">
        {error ? <Failure error={error} /> : <Loading />}
        <To href="/">Go to sign-in</To>
      </Gate>
    );
  }
  const joining = link.workspace;
  const known = Boolean(joining) && link.has_account;
  const redeem = async () => {
    await dataOf(http.POST("/v1/links/redeem", { body: { token, password: values.password || null } }));
    location.assign(joining ? `/w/${joining.id}` : "/");
  };
  return (
    <Gate
      title={joining ? `Join ${joining.name}` : "Choose a new password"}
      about={joining ? `You are invited as ${joining.role}.` : undefined}
    >
      <Form label={joining ? "Join the workspace" : "Set the password"} wide readsOnly save={redeem}>
        <Email value={link.email} readOnly />
        {!(known && me?.email === link.email) && (
          <Password
            fresh={!known}
            label={known ? "Your password" : "Choose a password"}
            autoFocus
            {...field("password")}
          />
        )}
      </Form>
      {joining && !me && <SingleSignOn />}
    </Gate>
  );
}
