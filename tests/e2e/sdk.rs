//! The bridge between two parties that share none of our code: the official Rust SDK as client and as server.

use std::path::PathBuf;
use std::process::Stdio;

use footbridge_tests::*;
use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService};

type SdkClient = RunningService<RoleClient, ()>;

fn discovery_file(home: &Home) -> PathBuf {
    home.data_folder().join("footbridge.sample-app/server.json")
}

fn start_sample_app(home: &Home, token: &str) -> Process {
    let app = Process::spawn(home.command(built("sample-app")).args(["--token", token]).stdout(Stdio::null()));
    eventually("the sample app publishes its address", || discovery_file(home).exists());
    app
}

fn lifecycles() -> [ClientLifecycleMode; 2] {
    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
    [ClientLifecycleMode::Initialize, ClientLifecycleMode::Discover { preferred_versions }]
}

async fn connect(home: &Home, flags: [&str; 2], lifecycle: ClientLifecycleMode) -> (tokio::process::Child, SdkClient) {
    let mut command = tokio::process::Command::from(home.command(footbridge()));
    command
        .arg("serve")
        .args(flags)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true);
    let mut bridge = command.spawn().unwrap();
    let pipes = (bridge.stdout.take().unwrap(), bridge.stdin.take().unwrap());
    (bridge, in_time(().serve_with_lifecycle(pipes, lifecycle)).await.unwrap())
}

async fn in_time<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(TIMEOUT, work).await.expect("the bridge answers")
}

/// Gives the reply in the shape that the harness reads.
async fn call(client: &SdkClient, tool: &'static str, arguments: Value) -> Value {
    let params = CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
    json!({"result": in_time(client.call_tool(params)).await.unwrap()})
}

#[tokio::test]
async fn the_sdks_client_uses_the_sdks_server_in_both_eras_across_a_restart() {
    for lifecycle in lifecycles() {
        let home = Home::new();
        let mut app = start_sample_app(&home, "first");
        let (_bridge, client) =
            connect(&home, ["--discovery-file", discovery_file(&home).to_str().unwrap()], lifecycle).await;
        let tools = in_time(client.list_all_tools()).await.unwrap();
        let delete = tools.iter().find(|tool| tool.name == "delete_note").unwrap();
        assert_eq!(delete.annotations.as_ref().unwrap().destructive_hint, Some(true));
        call(&client, "add_note", json!({"title": "Paint", "text": "Moss green"})).await;
        assert_eq!(text_of(&call(&client, "read_note", json!({"title": "Paint"})).await), "Moss green");

        app.signal("TERM");
        app.wait();
        assert!(!discovery_file(&home).exists());
        assert_mentions(failure_of(&call(&client, "list_notes", json!({})).await), &["not running"]);
        assert_eq!(in_time(client.list_all_tools()).await.unwrap(), tools);

        let _app = start_sample_app(&home, "second");
        assert_eq!(text_of(&call(&client, "list_notes", json!({})).await), "Groceries\nWeekend");
    }
}

#[tokio::test]
async fn the_sdks_client_accepts_what_the_bridge_makes_of_every_kind_of_app() {
    for era in [Era::Legacy, Era::Modern, Era::HttpSse] {
        for lifecycle in lifecycles() {
            let (home, app) = (Home::new(), MockApp::of(era));
            let (mut bridge, client) = connect(&home, ["--endpoint", &app.url()], lifecycle).await;
            assert_eq!(in_time(client.list_all_tools()).await.unwrap()[0].name, "echo");
            assert_eq!(in_time(client.list_all_prompts()).await.unwrap()[0].name, "tidy");
            assert_eq!(text_of(&call(&client, "echo", json!({"text": "typed"})).await), "typed");
            client.cancel().await.unwrap();
            assert!(in_time(bridge.wait()).await.unwrap().success());
        }
    }
}

#[test]
fn the_sdks_server_is_reached_again_after_a_crash_on_the_same_port() {
    for version in [LEGACY, MODERN] {
        let (home, spare) = (Home::new(), MockApp::closed(Options::default()));
        let mut client = home.bridge(&spare).speaking(version);
        for _ in 0..2 {
            let _ = std::fs::remove_file(discovery_file(&home));
            let mut command = home.command(built("sample-app"));
            let _app = Process::spawn(command.args(["--port", &spare.port().to_string()]).stdout(Stdio::null()));
            eventually("the sample app listens", || discovery_file(&home).exists());
            assert_eq!(
                text_of(&client.call("search_notes", json!({"words": "LEMONS"}))),
                "Groceries: Oat milk, lemons, rye bread"
            );
        }
    }
}
