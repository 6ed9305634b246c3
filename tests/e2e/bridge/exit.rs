//! However the bridge is told to go, it ends the app's session and goes.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use footbridge_tests::*;

use crate::support::*;

#[test]
fn the_end_of_input_ends_the_session_and_the_process() {
    let (_home, app, mut client) = connected(pushing(Era::Legacy));
    assert_eq!(app.open_sessions(), 1);
    client.finish();
    eventually("the session is ended", || app.open_sessions() == 0);
}

#[test]
fn requests_piped_in_before_the_end_of_input_are_answered() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let mut client = home.bridge(&app).legacy();
    // As from `printf`, with no final line end.
    client.write(
        r#"{"jsonrpc":"2.0","id":"last","method":"tools/call","params":{"name":"echo","arguments":{"text":"bye"}}}"#,
    );
    client.close_input();
    assert_eq!(text_of(&client.reply("last")), "bye");
    client.finish();
}

#[test]
fn input_and_output_may_be_files() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let requests = home.write("requests", "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n");
    let mut command = home.command(footbridge());
    command.args(["serve", "--endpoint", &app.url()]).stdin(std::fs::File::open(requests).unwrap());
    assert!(Process::spawn(command.stdout(std::fs::File::create(home.join("replies")).unwrap())).wait().success());
    assert_eq!(serde_json::from_str::<Value>(&home.read("replies")).unwrap()["result"], json!({}));
}

#[test]
fn a_call_that_never_ends_does_not_keep_the_bridge_and_is_answered_first() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    slow_tool(&app);
    let call = begin_slow_call(&app, &mut client);
    client.close_input();
    assert_mentions(failure_of(&client.reply(call)), &["unknown"]);
    client.finish();
}

#[test]
fn a_signal_ends_the_session_and_the_process_in_mid_call() {
    for signal in ["INT", "TERM"] {
        let (_home, app, mut client) = connected(pushing(Era::Legacy));
        slow_tool(&app);
        begin_slow_call(&app, &mut client);
        client.process.signal(signal);
        assert!(client.process.wait().code().is_some(), "SIG{signal} was not handled");
        eventually("the session is ended", || app.open_sessions() == 0);
    }
}

#[test]
fn an_app_that_ignores_the_goodbye_does_not_keep_the_bridge() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.intercept(|x| x.verb == "DELETE" && x.wait_for_close());
    client.finish();
}

#[test]
fn a_closed_output_ends_the_session_and_the_process() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let mut command = home.command(footbridge());
    command.args(["serve", "--endpoint", &app.url()]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut bridge = Process::spawn(&mut command);
    let (mut input, output) = (bridge.0.stdin.take().unwrap(), BufReader::new(bridge.0.stdout.take().unwrap()));
    writeln!(input, r#"{{"jsonrpc":"2.0","id":1,"method":"tools/list"}}"#).unwrap();
    assert!(output.lines().map_while(Result::ok).any(|line| line.contains("echo")));

    let _ = writeln!(input, r#"{{"jsonrpc":"2.0","id":2,"method":"ping"}}"#);
    assert!(bridge.wait().code().is_some());
    eventually("the session is ended", || app.open_sessions() == 0);
}

#[test]
fn the_death_of_its_parent_ends_the_session_and_the_process_though_its_input_stays_open() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let mut parent = home.command("sh");
    parent.args(["-c", r#"exec 3<&0; "$0" serve --endpoint "$1" <&3 & wait"#]).arg(footbridge()).arg(app.url());
    let mut client = Client::spawn(parent).legacy();
    client.assert_works();
    client.process.kill();
    client.read_to_end();
    eventually("the session is ended", || app.open_sessions() == 0);
}
