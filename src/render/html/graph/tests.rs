use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::domain::tasks::graph::{Edge, EdgeKind, Graph, Node, NodeKind};

fn graph(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Graph {
    let node = |number| Node {
        id: format!("T{number}"),
        title: String::new(),
        kind: NodeKind::External,
        status: String::new(),
        path: None,
        line: None,
    };
    let edge = |(from, to)| Edge {
        from: from % nodes,
        to: to % nodes,
        kind: EdgeKind::Commitment,
        satisfied: false,
    };
    Graph { nodes: (0..nodes).map(node).collect(), edges: edges.into_iter().map(edge).collect() }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_graph_is_drawn_whole_and_nothing_overlaps(nodes in 1..40usize, edges in prop::collection::vec((0..40usize, 0..40usize), 0..80)) {
        let graph = graph(nodes, edges);
        let sheets: Vec<Sheet> = sheets::groups(&Diagram::of_waits(&graph, None)).into_iter().flatten().collect();
        let mut drawn: Vec<usize> = sheets.iter().flat_map(|sheet| &sheet.links).map(|link| link.edge).collect();
        drawn.sort_unstable();
        prop_assert_eq!(drawn, (0..graph.edges.len()).collect::<Vec<_>>());
        prop_assert!((0..nodes).all(|node| sheets.iter().any(|sheet| sheet.nodes.contains(&node))));
        for sheet in &sheets {
            for link in &sheet.links {
                let (edge, ends) = (graph.edges[link.edge], (sheet.nodes[link.left], sheet.nodes[link.right]));
                prop_assert_eq!(ends, if link.is_reversed { (edge.to, edge.from) } else { (edge.from, edge.to) });
            }
            let layout = layout::layout(sheet);
            let passes = || layout.routes.iter().flat_map(|route| &route[1..route.len() - 1]);
            for (index, node) in layout.nodes.iter().enumerate() {
                let is_clear = |other: &Point, room: i32| other.x != node.x || (other.y - node.y).abs() > room;
                prop_assert!(layout.nodes[..index].iter().all(|other| is_clear(other, NODE_HEIGHT)));
                prop_assert!(passes().all(|pass| is_clear(pass, NODE_HEIGHT / 2)));
                prop_assert!(node.x + NODE_WIDTH <= layout.width);
                prop_assert!(node.y >= NODE_HEIGHT / 2 && node.y + NODE_HEIGHT / 2 <= layout.height);
            }
        }
    }
}

#[test]
fn a_long_chain_and_a_wide_fan_are_cut_into_readable_parts() {
    let chain = graph(5000, (1..5000).map(|node| (node - 1, node)));
    let fan = graph(5000, (1..5000).map(|node| (node, 0)));
    for graph in [chain, fan] {
        let Drawing { first, rest, left_out } = Drawing::new(&Diagram::of_waits(&graph, None), true);
        assert!(first[0].boxes.iter().filter(|node| node.is_cut).count() == 1);
        assert!(first.len() < 10 && left_out > 0);
        assert!(first.iter().chain(&rest).all(|figure| figure.width < 1350 && figure.height < 1100));
    }
}

#[test]
fn only_what_does_not_fit_is_shortened() {
    assert_eq!(shortened("abcde", 5), "abcde");
    assert_eq!(shortened("abcdef", 5), "abcd…");
    assert_eq!(shortened("日本語の題名", 6), "日本…");
}

#[test]
fn a_long_id_keeps_its_number() {
    let mut graph = graph(2, [(0, 1)]);
    graph.nodes[0].id = "COORDINATION-WP-0005-T01".to_owned();
    graph.nodes[0].title = "Ship".to_owned();
    graph.nodes[1].id = "RAILIANCE-FABRIC-CORE-WP-0029-T12".to_owned();
    let drawing = Drawing::new(&Diagram::of_waits(&graph, None), true);
    let ids: Vec<&str> = drawing.first[0].boxes.iter().map(|node| node.label.id.as_str()).collect();
    assert_eq!(ids, ["COORDINATION-WP-0005-T01", "…CE-FABRIC-CORE-WP-0029-T12"]);
}

#[test]
fn a_bundle_of_lines_is_never_cut() {
    let star = graph(81, (0..40).flat_map(|arm| [(0, 2 * arm + 1), (2 * arm + 1, 2 * arm + 2)]));
    let sheets = sheets::groups(&Diagram { bundle: 2, ..Diagram::of_waits(&star, None) }).concat();
    let bundles: Vec<_> = sheets.iter().flat_map(|sheet| sheet.links.chunks(2)).collect();
    assert!(sheets.len() > 1 && bundles.len() == 40);
    assert!(bundles.iter().all(|links| links[0].edge % 2 == 0 && links[1].edge == links[0].edge + 1));
}
