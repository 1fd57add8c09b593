import { Message } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";
import { Document, Layout } from "../parts/layout.js";

const TITLES: Record<number, string> = {
  401: "This dashboard needs its token",
  404: "Not found",
  500: "Something went wrong",
};

interface Failure {
  code: number;
  message: string;
}

function titleOf({ code }: Failure): string {
  return TITLES[code] ?? "That was refused";
}

function Notice(failure: Failure) {
  return (
    <div class="card empty failure">
      <Icon name={[401, 403].includes(failure.code) ? "lock" : "alert"} />
      <h1>{titleOf(failure)}</h1>
      <p id="failure" role="alert">
        <Message text={failure.message} />
      </p>
    </div>
  );
}

export function FailurePage(failure: Failure) {
  return (
    <Layout title={titleOf(failure)}>
      <Notice {...failure} />
    </Layout>
  );
}

/** Shows nothing from the store. With `mayResume`, the script tries the session that it has kept. */
export function BareFailurePage(props: Failure & { base: string; mayResume: boolean }) {
  return (
    <Document base={props.base} title={titleOf(props)}>
      <main data-may-resume={props.mayResume || undefined}>
        <Notice {...props} />
      </main>
    </Document>
  );
}
