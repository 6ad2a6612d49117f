// Written by Eggwright for ROTE, on a grid of 2x2x2x2 processes.
// Estimated cost: 5916700.
//
//   mpicxx -std=c++17 -O3 ccsd.cpp -o ccsd -isystem "$ROTE_DIR/include" -L"$ROTE_DIR/lib" -lrote -lopenblas
//   mpirun -n 16 ./ccsd INPUT_FOLDER OUTPUT_FOLDER
//
// To call plans::ccsd from a program of your own, define EGGWRIGHT_NO_MAIN.
#include "eggwright_rote.hpp"

namespace plans {

namespace ew = eggwright;

// The plan, set up for many calls. Making it and calling it are collective over the grid.
class prepared_ccsd {
 public:
  // Runs the set-up. The arguments must outlive this object, and stay as they are.
  EGGWRIGHT_RUNS_ONCE explicit prepared_ccsd(
      const rote::Grid& grid)
      : grid{grid} {
    ew::expect(grid, {2, 2, 2, 2});
  }

  // The caller allocates the outputs, which are overwritten.
  EGGWRIGHT_RUNS_ONCE void operator()(
      const rote::DistTensor<double>& T,
      const rote::DistTensor<double>& t,
      const rote::DistTensor<double>& w,
      const rote::DistTensor<double>& x,
      const rote::DistTensor<double>& v,
      const rote::DistTensor<double>& u,
      const rote::DistTensor<double>& r,
      const rote::DistTensor<double>& q,
      const rote::DistTensor<double>& y,
      const rote::DistTensor<double>& eps_o,
      const rote::DistTensor<double>& eps_v,
      rote::DistTensor<double>& t_next,
      rote::DistTensor<double>& T_next,
      rote::DistTensor<double>& E) {
    ew::expect(grid, T, "T", {8, 8, 5, 5}, "[(0),(1),(2),(3)]");
    ew::expect(grid, t, "t", {8, 5}, "[(0,1),(2,3)]");
    ew::expect(grid, w, "w", {8, 5, 5, 8}, "[(0),(1),(2),(3)]");
    ew::expect(grid, x, "x", {8, 5, 8, 5}, "[(0),(1),(2),(3)]");
    ew::expect(grid, v, "v", {8, 8, 5, 5}, "[(0),(1),(2),(3)]");
    ew::expect(grid, u, "u", {5, 5, 5, 8}, "[(0),(1),(2),(3)]");
    ew::expect(grid, r, "r", {8, 5, 8, 8}, "[(0),(1),(2),(3)]");
    ew::expect(grid, q, "q", {5, 5, 5, 5}, "[(0),(1),(2),(3)]");
    ew::expect(grid, y, "y", {8, 8, 8, 8}, "[(0),(1),(2),(3)]");
    ew::expect(grid, eps_o, "eps_o", {5}, "[(0,1,2,3)]");
    ew::expect(grid, eps_v, "eps_v", {8}, "[(0,1,2,3)]");
    ew::expect(grid, t_next, "t_next", {8, 5}, "[(0,1),(2,3)]");
    ew::expect(grid, T_next, "T_next", {8, 8, 5, 5}, "[(0),(1),(2),(3)]");
    ew::expect(grid, E, "E", {}, "[]");

    // r_2[0,*,*,*] = r[0,1,2,3]  (cost 472360)
    ew::RoteTemporary r_2{grid, {8, 5, 8, 8}, "[(0),(),(),()]", {2, 3, 0, 1}};
    r_2.AllGatherRedistFrom(r, ew::modes({1, 2, 3}));

    // allocate W_sum[0,*,*,*]  (cost 1280)
    ew::RoteTemporary W_sum{grid, {8, 5, 8, 8}, "[(0),(),(),()]", {0, 2, 3, 1}};

    // W_sum[b,m,f,e] = 2 * r_2[b,m,f,e] - r_2[b,m,e,f]  (cost 2560)
    ew::assign(ew::at(W_sum, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return 2.0 * x0 - x1; },
        ew::at(r_2, {0, 1, 2, 3}), ew::at(r_2, {0, 1, 3, 2}));

    // W_sum_2[01,*,*,*] = W_sum[0,*,*,*]  (cost 160)
    ew::RoteTemporary W_sum_2{grid, {8, 5, 8, 8}, "[(0,1),(),(),()]", {0, 2, 3, 1}};
    ew::copyLocal(W_sum_2, W_sum);

    // t_2[*,*] = t[01,23]  (cost 483761)
    ew::RoteTemporary t_2{grid, {8, 5}, "[(),()]"};
    t_2.AllGatherRedistFrom(t, ew::modes({0, 1, 2, 3}));

    // allocate tau[*,*,*,*]  (cost 1600)
    ew::RoteTemporary tau{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 2, 1, 3}};

    // tau[e,f,m,n] = t_2[e,m] * t_2[f,n]  (cost 3200)
    rote::LocalContractAndLocalEliminate(1.0, t_2.LockedTensor(), ew::letters("ab"), false,
        t_2.LockedTensor(), ew::letters("cd"), false, 0.0, tau.Tensor(), ew::letters("abcd"), false);

    // T_2[*,*,*,*] = T[0,1,2,3]  (cost 630425)
    ew::RoteTemporary T_2{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 1, 3, 2}};
    T_2.AllGatherRedistFrom(T, ew::modes({0, 1, 2, 3}));

    // tau[e,f,m,n] += T_2[e,f,m,n]  (cost 1600)
    rote::YAxpBy(1.0, T_2, 1.0, tau);

    // tau_2 = tau, stored in the order (0,1,2,3)  (cost 400)
    ew::RoteTemporary tau_2{grid, {8, 8, 5, 5}, "[(),(),(),()]"};
    rote::Permute(tau, tau_2);
    tau.EmptyData();

    // tau_3[*,*,23,*] = tau_2[*,*,*,*]  (cost 160)
    ew::RoteTemporary tau_3{grid, {8, 8, 5, 5}, "[(),(),(2,3),()]", {0, 1, 3, 2}};
    ew::copyLocal(tau_3, tau_2);

    // allocate z[01,23]  (cost 4)
    ew::RoteTemporary z{grid, {8, 5}, "[(0,1),(2,3)]"};

    // z[a,i] = W_sum_2[a,m,e,f] * tau_3[e,f,i,m]  (cost 2560)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_2.LockedTensor(), ew::letters("abcd"), false,
        tau_3.LockedTensor(), ew::letters("bcde"), false, 0.0, z.Tensor(), ew::letters("ae"), false);
    W_sum_2.EmptyData();
    tau_3.EmptyData();

    // T_3[01,*,23,*] = T_2[*,*,*,*]  (cost 40)
    ew::RoteTemporary T_3{grid, {8, 8, 5, 5}, "[(0,1),(),(2,3),()]"};
    T_3.LocalRedistFrom(T_2);

    // T_4[01,*,*,23] = T_2[*,*,*,*]  (cost 40)
    ew::RoteTemporary T_4{grid, {8, 8, 5, 5}, "[(0,1),(),(),(2,3)]"};
    T_4.LocalRedistFrom(T_2);

    // allocate z_sum[01,*,23,*]  (cost 160)
    ew::RoteTemporary z_sum{grid, {8, 8, 5, 5}, "[(0,1),(),(2,3),()]", {0, 2, 3, 1}};

    // z_sum[a,e,i,m] = 2 * T_3[a,e,i,m] - T_4[a,e,m,i]  (cost 320)
    rote::YAxpPx(2.0, T_3, -1.0, T_4, rote::Permutation{0, 1, 3, 2}, z_sum);
    T_3.EmptyData();
    T_4.EmptyData();

    // v_2[*,*,*,*] = v[0,1,2,3]  (cost 630425)
    ew::RoteTemporary v_2{grid, {8, 8, 5, 5}, "[(),(),(),()]", {1, 2, 3, 0}};
    v_2.AllGatherRedistFrom(v, ew::modes({0, 1, 2, 3}));

    // allocate W_sum_3[*,*,*,*]  (cost 1600)
    ew::RoteTemporary W_sum_3{grid, {8, 8, 5, 5}, "[(),(),(),()]"};

    // W_sum_3[f,e,n,m] = 2 * v_2[f,e,n,m] - v_2[f,e,m,n]  (cost 3200)
    ew::assign(ew::at(W_sum_3, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return 2.0 * x0 - x1; },
        ew::at(v_2, {0, 1, 2, 3}), ew::at(v_2, {0, 1, 3, 2}));

    // W_sum_4 = W_sum_3, stored in the order (2,0,1,3)  (cost 400)
    ew::RoteTemporary W_sum_4{grid, {8, 8, 5, 5}, "[(),(),(),()]", {2, 0, 1, 3}};
    rote::Permute(W_sum_3, W_sum_4);

    // allocate H[*,*]  (cost 40)
    ew::RoteTemporary H{grid, {5, 8}, "[(),()]"};

    // H[m,e] = W_sum_4[e,f,m,n] * t_2[f,n]  (cost 3200)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_4.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("cd"), false, 0.0, H.Tensor(), ew::letters("ab"), false);

    // z[a,i] += z_sum[a,e,i,m] * H[m,e]  (cost 320)
    rote::LocalContractAndLocalEliminate(1.0, z_sum.LockedTensor(), ew::letters("abcd"), false,
        H.LockedTensor(), ew::letters("cd"), false, 1.0, z.Tensor(), ew::letters("ab"), false);
    z_sum.EmptyData();

    // w_2[0,1,2,*] = w[0,1,2,3]  (cost 134508)
    ew::RoteTemporary w_2{grid, {8, 5, 5, 8}, "[(0),(1),(2),()]"};
    w_2.AllGatherRedistFrom(w, ew::modes({3}));

    // w_3[0,1,23,*] = w_2[0,1,2,*]  (cost 48)
    ew::RoteTemporary w_3{grid, {8, 5, 5, 8}, "[(0),(1),(2,3),()]", {2, 1, 0, 3}};
    ew::copyLocal(w_3, w_2);

    // x_2[0,1,*,*] = x[0,1,2,3]  (cost 276150)
    ew::RoteTemporary x_2{grid, {8, 5, 8, 5}, "[(0),(1),(),()]", {2, 0, 1, 3}};
    x_2.AllGatherRedistFrom(x, ew::modes({2, 3}));

    // x_3[0,1,*,23] = x_2[0,1,*,*]  (cost 48)
    ew::RoteTemporary x_3{grid, {8, 5, 8, 5}, "[(0),(1),(),(2,3)]"};
    x_3.LocalRedistFrom(x_2);

    // allocate z_sum_2[0,1,23,*]  (cost 192)
    ew::RoteTemporary z_sum_2{grid, {8, 5, 5, 8}, "[(0),(1),(2,3),()]", {0, 2, 1, 3}};

    // z_sum_2[a,m,i,e] = 2 * w_3[a,m,i,e] - x_3[a,m,e,i]  (cost 384)
    rote::YAxpPx(2.0, w_3, -1.0, x_3, rote::Permutation{0, 1, 3, 2}, z_sum_2);
    w_3.EmptyData();
    x_3.EmptyData();

    // t_3[*,1] = t_2[*,*]  (cost 6)
    ew::RoteTemporary t_3{grid, {8, 5}, "[(),(1)]", {1, 0}};
    ew::copyLocal(t_3, t_2);

    // allocate z_partial[0,23,1,*]  (cost 8)
    ew::RoteTemporary z_partial{grid, {8, 5, 2, 1}, "[(0),(2,3),(1),()]"};

    // z_partial[a,i] = z_sum_2[a,m,i,e] * t_3[e,m]  (cost 384)
    rote::LocalContract(1.0, z_sum_2.LockedTensor(), ew::letters("abcd"), false,
        t_3.LockedTensor(), ew::letters("cd"), false, 0.0,
        z_partial.Tensor(), ew::letters("abcd"), false);
    z_sum_2.EmptyData();
    t_3.EmptyData();

    // z[01,23] += sum of z_partial[0,23,1,*]  (cost 120407)
    z.ReduceScatterUpdateRedistFrom(1.0, z_partial, 1.0, ew::modes({2, 3}));
    z_partial.EmptyData();

    // t_4[*,23] = t_2[*,*]  (cost 4)
    ew::RoteTemporary t_4{grid, {8, 5}, "[(),(2,3)]"};
    t_4.LocalRedistFrom(t_2);

    // allocate U[*,*,23,*]  (cost 400)
    ew::RoteTemporary U{grid, {5, 5, 5, 8}, "[(),(),(2,3),()]", {3, 0, 1, 2}};

    // U[m,n,i,e] = v_2[f,e,m,n] * t_4[f,i]  (cost 6400)
    rote::LocalContractAndLocalEliminate(1.0, v_2.LockedTensor(), ew::letters("abcd"), false,
        t_4.LockedTensor(), ew::letters("de"), false, 0.0, U.Tensor(), ew::letters("abce"), false);

    // u_2[*,*,*,*] = u[0,1,2,3]  (cost 574016)
    ew::RoteTemporary u_2{grid, {5, 5, 5, 8}, "[(),(),(),()]"};
    u_2.AllGatherRedistFrom(u, ew::modes({0, 1, 2, 3}));

    // u_3[*,*,23,*] = u_2[*,*,*,*]  (cost 100)
    ew::RoteTemporary u_3{grid, {5, 5, 5, 8}, "[(),(),(2,3),()]"};
    u_3.LocalRedistFrom(u_2);

    // U[m,n,i,e] += u_3[m,n,i,e]  (cost 400)
    rote::YAxpBy(1.0, u_3, 1.0, U);
    u_3.EmptyData();

    // allocate z_sum_3[*,*,23,*]  (cost 400)
    ew::RoteTemporary z_sum_3{grid, {5, 5, 5, 8}, "[(),(),(2,3),()]", {0, 1, 3, 2}};

    // z_sum_3[m,n,i,e] = 2 * U[m,n,i,e] - U[n,m,i,e]  (cost 800)
    ew::assign(ew::at(z_sum_3, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return 2.0 * x0 - x1; },
        ew::at(U, {0, 1, 2, 3}), ew::at(U, {1, 0, 2, 3}));
    U.EmptyData();

    // T_5[01,*,*,*] = T_2[*,*,*,*]  (cost 100)
    ew::RoteTemporary T_5{grid, {8, 8, 5, 5}, "[(0,1),(),(),()]", {0, 2, 3, 1}};
    ew::copyLocal(T_5, T_2);

    // z[a,i] += -1 * z_sum_3[m,n,i,e] * T_5[a,e,m,n]  (cost 1600)
    rote::LocalContractAndLocalEliminate(-1.0, T_5.LockedTensor(), ew::letters("abcd"), false,
        z_sum_3.LockedTensor(), ew::letters("bcde"), false, 1.0,
        z.Tensor(), ew::letters("ae"), false);
    T_5.EmptyData();
    z_sum_3.EmptyData();

    // allocate G[*,*]  (cost 25)
    ew::RoteTemporary G{grid, {5, 5}, "[(),()]"};

    // G[m,i] = W_sum_4[e,f,m,n] * T_2[e,f,i,n]  (cost 16000)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_4.LockedTensor(), ew::letters("abcd"), false,
        T_2.LockedTensor(), ew::letters("bcde"), false, 0.0, G.Tensor(), ew::letters("ae"), false);
    W_sum_4.EmptyData();

    // allocate W_sum_5[*,*,*,*]  (cost 1000)
    ew::RoteTemporary W_sum_5{grid, {5, 5, 5, 8}, "[(),(),(),()]", {0, 2, 3, 1}};

    // W_sum_5[n,m,j,e] = 2 * u_2[n,m,j,e] - u_2[m,n,j,e]  (cost 2000)
    rote::YAxpPx(2.0, u_2, -1.0, u_2, rote::Permutation{1, 0, 2, 3}, W_sum_5);

    // G[m,i] += W_sum_5[m,n,i,e] * t_2[e,n]  (cost 2000)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_5.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("cd"), false, 1.0, G.Tensor(), ew::letters("ab"), false);

    // G_2[*,23] = G[*,*]  (cost 2.5)
    ew::RoteTemporary G_2{grid, {5, 5}, "[(),(2,3)]"};
    G_2.LocalRedistFrom(G);

    // G_2[m,i] += H[m,e] * t_4[e,i]  (cost 160)
    rote::LocalContractAndLocalEliminate(1.0, H.LockedTensor(), ew::letters("ab"), false,
        t_4.LockedTensor(), ew::letters("bc"), false, 1.0, G_2.Tensor(), ew::letters("ac"), false);
    t_4.EmptyData();

    // t_5[01,*] = t_2[*,*]  (cost 2.5)
    ew::RoteTemporary t_5{grid, {8, 5}, "[(0,1),()]"};
    t_5.LocalRedistFrom(t_2);

    // z[a,i] += -1 * G_2[m,i] * t_5[a,m]  (cost 40)
    rote::LocalContractAndLocalEliminate(-1.0, t_5.LockedTensor(), ew::letters("ab"), false,
        G_2.LockedTensor(), ew::letters("bc"), false, 1.0, z.Tensor(), ew::letters("ac"), false);
    t_5.EmptyData();
    G_2.EmptyData();

    // eps_o_2[*] = eps_o[0123]  (cost 480470)
    ew::RoteTemporary eps_o_2{grid, {5}, "[()]"};
    eps_o_2.AllGatherRedistFrom(eps_o, ew::modes({0, 1, 2, 3}));

    // eps_o_3[23] = eps_o_2[*]  (cost 0.5)
    ew::RoteTemporary eps_o_3{grid, {5}, "[(2,3)]"};
    eps_o_3.LocalRedistFrom(eps_o_2);

    // eps_v_2[*] = eps_v[0123]  (cost 480752)
    ew::RoteTemporary eps_v_2{grid, {8}, "[()]"};
    eps_v_2.AllGatherRedistFrom(eps_v, ew::modes({0, 1, 2, 3}));

    // eps_v_3[01] = eps_v_2[*]  (cost 0.5)
    ew::RoteTemporary eps_v_3{grid, {8}, "[(0,1)]"};
    eps_v_3.LocalRedistFrom(eps_v_2);

    // allocate t_next_sum[23,01]  (cost 4)
    ew::RoteTemporary t_next_sum{grid, {5, 8}, "[(2,3),(0,1)]"};

    // t_next_sum[i,a] = eps_o_3[i] - eps_v_3[a]  (cost 4)
    ew::assign(ew::at(t_next_sum, {0, 1}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 - x1; }, ew::at(eps_o_3, {0}),
        ew::at(eps_v_3, {1}));
    eps_o_3.EmptyData();
    eps_v_3.EmptyData();

    // t_next[a,i] = z[a,i] / t_next_sum[i,a]  (cost 4)
    ew::assign(ew::at(t_next, {0, 1}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 / x1; }, ew::at(z, {0, 1}),
        ew::at(t_next_sum, {1, 0}));
    z.EmptyData();
    t_next_sum.EmptyData();

    // allocate X[0,1,*,*]  (cost 480)
    ew::RoteTemporary X{grid, {8, 5, 8, 5}, "[(0),(1),(),()]", {0, 3, 2, 1}};

    // X[b,m,e,j] = x_2[b,m,e,j]  (cost 480)
    rote::YAxpBy(1.0, x_2, 0.0, X);

    // v_3[*,*,1,*] = v_2[*,*,*,*]  (cost 240)
    ew::RoteTemporary v_3{grid, {8, 8, 5, 5}, "[(),(),(1),()]", {0, 3, 1, 2}};
    ew::copyLocal(v_3, v_2);

    // tau_4[0,*,*,*] = tau_2[*,*,*,*]  (cost 200)
    ew::RoteTemporary tau_4{grid, {8, 8, 5, 5}, "[(0),(),(),()]", {0, 2, 1, 3}};
    ew::copyLocal(tau_4, tau_2);

    // allocate X_sum[0,*,*,*]  (cost 800)
    ew::RoteTemporary X_sum{grid, {8, 8, 5, 5}, "[(0),(),(),()]", {0, 3, 1, 2}};

    // X_sum[b,f,n,j] = tau_4[b,f,n,j]  (cost 800)
    rote::YAxpBy(1.0, tau_4, 0.0, X_sum);

    // T_6[0,*,*,*] = T_2[*,*,*,*]  (cost 200)
    ew::RoteTemporary T_6{grid, {8, 8, 5, 5}, "[(0),(),(),()]", {1, 2, 3, 0}};
    ew::copyLocal(T_6, T_2);

    // X_sum[b,f,n,j] += -0.5 * T_6[b,f,n,j]  (cost 1600)
    rote::YAxpBy(-0.5, T_6, 1.0, X_sum);

    // X[b,m,e,j] += -1 * v_3[f,e,m,n] * X_sum[b,f,n,j]  (cost 38400)
    rote::LocalContractAndLocalEliminate(-1.0, X_sum.LockedTensor(), ew::letters("abcd"), false,
        v_3.LockedTensor(), ew::letters("cdef"), false, 1.0, X.Tensor(), ew::letters("abef"), false);
    X_sum.EmptyData();
    v_3.EmptyData();

    // X_2 = X, stored in the order (0,1,2,3)  (cost 120)
    ew::RoteTemporary X_2{grid, {8, 5, 8, 5}, "[(0),(1),(),()]"};
    rote::Permute(X, X_2);
    X.EmptyData();

    // u_4[1,*,*,*] = u_2[*,*,*,*]  (cost 150)
    ew::RoteTemporary u_4{grid, {5, 5, 5, 8}, "[(1),(),(),()]", {1, 0, 3, 2}};
    ew::copyLocal(u_4, u_2);

    // t_6[0,*] = t_2[*,*]  (cost 5)
    ew::RoteTemporary t_6{grid, {8, 5}, "[(0),()]"};
    t_6.LocalRedistFrom(t_2);

    // X_2[b,m,e,j] += -1 * u_4[m,n,j,e] * t_6[b,n]  (cost 4800)
    rote::LocalContractAndLocalEliminate(-1.0, t_6.LockedTensor(), ew::letters("ab"), false,
        u_4.LockedTensor(), ew::letters("bcde"), false, 1.0,
        X_2.Tensor(), ew::letters("acde"), false);
    u_4.EmptyData();

    // r_3[0,1,*,*] = r_2[0,*,*,*]  (cost 192)
    ew::RoteTemporary r_3{grid, {8, 5, 8, 8}, "[(0),(1),(),()]"};
    r_3.LocalRedistFrom(r_2);

    // X_2[b,m,e,j] += r_3[b,m,e,f] * t_2[f,j]  (cost 7680)
    rote::LocalContractAndLocalEliminate(1.0, r_3.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("de"), false, 1.0, X_2.Tensor(), ew::letters("abce"), false);

    // X_3[0,*,*,*] = X_2[0,1,*,*]  (cost 160300)
    ew::RoteTemporary X_3{grid, {8, 5, 8, 5}, "[(0),(),(),()]", {1, 2, 0, 3}};
    X_3.AllGatherRedistFrom(X_2, ew::modes({1}));
    X_2.EmptyData();

    // T_7[1,*,*,*] = T_2[*,*,*,*]  (cost 200)
    ew::RoteTemporary T_7{grid, {8, 8, 5, 5}, "[(1),(),(),()]", {0, 3, 2, 1}};
    ew::copyLocal(T_7, T_2);

    // allocate Z1[1,0,*,*]  (cost 400)
    ew::RoteTemporary Z1{grid, {8, 8, 5, 5}, "[(1),(0),(),()]", {0, 2, 1, 3}};

    // Z1[a,b,i,j] = X_3[b,m,e,j] * T_7[a,e,m,i]  (cost 32000)
    rote::LocalContractAndLocalEliminate(1.0, T_7.LockedTensor(), ew::letters("abcd"), false,
        X_3.LockedTensor(), ew::letters("cdef"), false, 0.0, Z1.Tensor(), ew::letters("abef"), false);
    T_7.EmptyData();
    X_3.EmptyData();

    // Z1_2[1,0,3,2] = Z1[1,0,*,*]  (cost 36)
    ew::RoteTemporary Z1_2{grid, {8, 8, 5, 5}, "[(1),(0),(3),(2)]"};
    Z1_2.LocalRedistFrom(Z1);

    // Z1_3[1,0,2,3] = Z1[1,0,*,*]  (cost 36)
    ew::RoteTemporary Z1_3{grid, {8, 8, 5, 5}, "[(1),(0),(2),(3)]"};
    Z1_3.LocalRedistFrom(Z1);
    Z1.EmptyData();

    // allocate Z2[1,0,3,2]  (cost 144)
    ew::RoteTemporary Z2{grid, {8, 8, 5, 5}, "[(1),(0),(3),(2)]", {0, 1, 3, 2}};

    // Z2[a,b,i,j] = -0.5 * Z1_2[a,b,i,j] - Z1_3[a,b,j,i]  (cost 288)
    rote::YAxpPx(-0.5, Z1_2, -1.0, Z1_3, rote::Permutation{0, 1, 3, 2}, Z2);
    Z1_2.EmptyData();
    Z1_3.EmptyData();

    // x_4[0,1,*,2] = x_2[0,1,*,*]  (cost 72)
    ew::RoteTemporary x_4{grid, {8, 5, 8, 5}, "[(0),(1),(),(2)]"};
    x_4.LocalRedistFrom(x_2);

    // allocate W[0,1,2,*]  (cost 288)
    ew::RoteTemporary W{grid, {8, 5, 5, 8}, "[(0),(1),(2),()]", {3, 1, 0, 2}};

    // W[b,m,j,e] = 2 * w_2[b,m,j,e] - x_4[b,m,e,j]  (cost 576)
    rote::YAxpPx(2.0, w_2, -1.0, x_4, rote::Permutation{0, 1, 3, 2}, W);
    x_4.EmptyData();

    // W_sum_6[*,*,*,1] = W_sum_3[*,*,*,*]  (cost 240)
    ew::RoteTemporary W_sum_6{grid, {8, 8, 5, 5}, "[(),(),(),(1)]", {1, 3, 0, 2}};
    ew::copyLocal(W_sum_6, W_sum_3);

    // T_8[0,*,*,2] = T_2[*,*,*,*]  (cost 120)
    ew::RoteTemporary T_8{grid, {8, 8, 5, 5}, "[(0),(),(),(2)]"};
    T_8.LocalRedistFrom(T_2);

    // allocate W_sum_7[0,*,*,2]  (cost 480)
    ew::RoteTemporary W_sum_7{grid, {8, 8, 5, 5}, "[(0),(),(),(2)]", {1, 2, 0, 3}};

    // W_sum_7[b,f,n,j] = 0.5 * T_8[b,f,n,j]  (cost 480)
    rote::YAxpBy(0.5, T_8, 0.0, W_sum_7);
    T_8.EmptyData();

    // tau_5[0,*,*,2] = tau_2[*,*,*,*]  (cost 120)
    ew::RoteTemporary tau_5{grid, {8, 8, 5, 5}, "[(0),(),(),(2)]", {0, 2, 1, 3}};
    ew::copyLocal(tau_5, tau_2);

    // W_sum_7[b,f,n,j] += -1 * tau_5[b,f,n,j]  (cost 960)
    rote::YAxpBy(-1.0, tau_5, 1.0, W_sum_7);
    tau_5.EmptyData();

    // T_9[0,*,2,*] = T_2[*,*,*,*]  (cost 120)
    ew::RoteTemporary T_9{grid, {8, 8, 5, 5}, "[(0),(),(2),()]", {2, 1, 0, 3}};
    ew::copyLocal(T_9, T_2);

    // W_sum_7[b,f,n,j] += T_9[b,f,j,n]  (cost 960)
    ew::assign(ew::at(W_sum_7, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x1 + x0; }, ew::at(T_9, {0, 1, 3, 2}),
        ew::at(W_sum_7, {0, 1, 2, 3}));
    T_9.EmptyData();

    // W[b,m,j,e] += W_sum_6[f,e,n,m] * W_sum_7[b,f,n,j]  (cost 23040)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_6.LockedTensor(), ew::letters("abcd"), false,
        W_sum_7.LockedTensor(), ew::letters("cdef"), false, 1.0,
        W.Tensor(), ew::letters("abef"), false);
    W_sum_6.EmptyData();
    W_sum_7.EmptyData();

    // W_2 = W, stored in the order (0,1,2,3)  (cost 72)
    ew::RoteTemporary W_2{grid, {8, 5, 5, 8}, "[(0),(1),(2),()]"};
    rote::Permute(W, W_2);
    W.EmptyData();

    // W_sum_8[*,1,2,*] = W_sum_5[*,*,*,*]  (cost 90)
    ew::RoteTemporary W_sum_8{grid, {5, 5, 5, 8}, "[(),(1),(2),()]"};
    W_sum_8.LocalRedistFrom(W_sum_5);
    W_sum_5.EmptyData();

    // W_2[b,m,j,e] += -1 * W_sum_8[n,m,j,e] * t_6[b,n]  (cost 2880)
    rote::LocalContractAndLocalEliminate(-1.0, t_6.LockedTensor(), ew::letters("ab"), false,
        W_sum_8.LockedTensor(), ew::letters("bcde"), false, 1.0,
        W_2.Tensor(), ew::letters("acde"), false);
    W_sum_8.EmptyData();

    // W_3 = W_2, stored in the order (0,1,3,2)  (cost 72)
    ew::RoteTemporary W_3{grid, {8, 5, 5, 8}, "[(0),(1),(2),()]", {0, 1, 3, 2}};
    rote::Permute(W_2, W_3);
    W_2.EmptyData();

    // W_sum_9[0,1,*,*] = W_sum[0,*,*,*]  (cost 192)
    ew::RoteTemporary W_sum_9{grid, {8, 5, 8, 8}, "[(0),(1),(),()]", {0, 1, 3, 2}};
    ew::copyLocal(W_sum_9, W_sum);

    // t_7[*,2] = t_2[*,*]  (cost 6)
    ew::RoteTemporary t_7{grid, {8, 5}, "[(),(2)]"};
    t_7.LocalRedistFrom(t_2);

    // W_3[b,m,j,e] += W_sum_9[b,m,f,e] * t_7[f,j]  (cost 4608)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_9.LockedTensor(), ew::letters("abcd"), false,
        t_7.LockedTensor(), ew::letters("de"), false, 1.0, W_3.Tensor(), ew::letters("abce"), false);
    W_sum_9.EmptyData();

    // W_4 = W_3, stored in the order (0,2,1,3)  (cost 72)
    ew::RoteTemporary W_4{grid, {8, 5, 5, 8}, "[(0),(1),(2),()]", {0, 2, 1, 3}};
    rote::Permute(W_3, W_4);
    W_3.EmptyData();

    // T_10[*,*,3,1] = T_2[*,*,*,*]  (cost 144)
    ew::RoteTemporary T_10{grid, {8, 8, 5, 5}, "[(),(),(3),(1)]"};
    T_10.LocalRedistFrom(T_2);

    // T_11[*,*,1,3] = T_2[*,*,*,*]  (cost 144)
    ew::RoteTemporary T_11{grid, {8, 8, 5, 5}, "[(),(),(1),(3)]", {2, 1, 0, 3}};
    ew::copyLocal(T_11, T_2);

    // allocate z_sum_4[*,*,3,1]  (cost 576)
    ew::RoteTemporary z_sum_4{grid, {8, 8, 5, 5}, "[(),(),(3),(1)]", {3, 1, 0, 2}};

    // z_sum_4[a,e,i,m] = 2 * T_10[a,e,i,m] - T_11[a,e,m,i]  (cost 1152)
    ew::assign(ew::at(z_sum_4, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return 2.0 * x0 - x1; },
        ew::at(T_10, {0, 1, 2, 3}), ew::at(T_11, {0, 1, 3, 2}));
    T_10.EmptyData();
    T_11.EmptyData();

    // allocate Z2_partial[*,0,3,2,1,*]  (cost 288)
    ew::RoteTemporary Z2_partial{grid, {8, 8, 5, 5, 2, 1}, "[(),(0),(3),(2),(1),()]", {1, 3, 0, 2, 4, 5}};

    // Z2_partial[a,b,i,j] = 0.5 * W_4[b,m,j,e] * z_sum_4[a,e,i,m]  (cost 13824)
    rote::LocalContract(0.5, W_4.LockedTensor(), ew::letters("abcd"), false,
        z_sum_4.LockedTensor(), ew::letters("cdef"), false, 0.0,
        Z2_partial.Tensor(), ew::letters("abefcd"), false);
    W_4.EmptyData();
    z_sum_4.EmptyData();

    // Z2[1,0,3,2] += sum of Z2_partial[*,0,3,2,1,*]  (cost 134652)
    Z2.ReduceScatterUpdateRedistFrom(1.0, Z2_partial, 1.0, ew::modes({4, 5}));
    Z2_partial.EmptyData();

    // G_3[*,3] = G[*,*]  (cost 3.75)
    ew::RoteTemporary G_3{grid, {5, 5}, "[(),(3)]"};
    G_3.LocalRedistFrom(G);
    G.EmptyData();

    // t_8[*,3] = t_2[*,*]  (cost 6)
    ew::RoteTemporary t_8{grid, {8, 5}, "[(),(3)]"};
    t_8.LocalRedistFrom(t_2);

    // G_3[m,i] += H[m,e] * t_8[e,i]  (cost 240)
    rote::LocalContractAndLocalEliminate(1.0, H.LockedTensor(), ew::letters("ab"), false,
        t_8.LockedTensor(), ew::letters("bc"), false, 1.0, G_3.Tensor(), ew::letters("ac"), false);

    // T_12[1,0,*,2] = T_2[*,*,*,*]  (cost 60)
    ew::RoteTemporary T_12{grid, {8, 8, 5, 5}, "[(1),(0),(),(2)]", {0, 1, 3, 2}};
    ew::copyLocal(T_12, T_2);

    // Z2[a,b,i,j] += -1 * G_3[m,i] * T_12[a,b,m,j]  (cost 1440)
    rote::LocalContractAndLocalEliminate(-1.0, T_12.LockedTensor(), ew::letters("abcd"), false,
        G_3.LockedTensor(), ew::letters("de"), false, 1.0, Z2.Tensor(), ew::letters("abce"), false);
    T_12.EmptyData();
    G_3.EmptyData();

    // Z2_2 = Z2, stored in the order (0,1,2,3)  (cost 36)
    ew::RoteTemporary Z2_2{grid, {8, 8, 5, 5}, "[(1),(0),(3),(2)]"};
    rote::Permute(Z2, Z2_2);
    Z2.EmptyData();

    // allocate F[0,*]  (cost 32)
    ew::RoteTemporary F{grid, {8, 8}, "[(0),()]", {1, 0}};

    // F[a,e] = -1 * W_sum_3[e,f,m,n] * T_6[a,f,m,n]  (cost 12800)
    rote::LocalContractAndLocalEliminate(-1.0, W_sum_3.LockedTensor(), ew::letters("abcd"), false,
        T_6.LockedTensor(), ew::letters("bcde"), false, 0.0, F.Tensor(), ew::letters("ae"), false);
    T_6.EmptyData();

    // F_2 = F, stored in the order (0,1)  (cost 8)
    ew::RoteTemporary F_2{grid, {8, 8}, "[(0),()]"};
    rote::Permute(F, F_2);
    F.EmptyData();

    // F_2[a,e] += W_sum[a,m,e,f] * t_2[f,m]  (cost 2560)
    rote::LocalContractAndLocalEliminate(1.0, W_sum.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("cd"), false, 1.0, F_2.Tensor(), ew::letters("ab"), false);
    W_sum.EmptyData();

    // F_2[a,e] += -1 * H[m,e] * t_6[a,m]  (cost 320)
    rote::LocalContractAndLocalEliminate(-1.0, t_6.LockedTensor(), ew::letters("ab"), false,
        H.LockedTensor(), ew::letters("bc"), false, 1.0, F_2.Tensor(), ew::letters("ac"), false);
    t_6.EmptyData();
    H.EmptyData();

    // F_3[*,*] = F_2[0,*]  (cost 123224)
    ew::RoteTemporary F_3{grid, {8, 8}, "[(),()]"};
    F_3.AllGatherRedistFrom(F_2, ew::modes({0}));
    F_2.EmptyData();

    // F_4[1,*] = F_3[*,*]  (cost 8)
    ew::RoteTemporary F_4{grid, {8, 8}, "[(1),()]"};
    F_4.LocalRedistFrom(F_3);
    F_3.EmptyData();

    // T_13[*,0,3,2] = T_2[*,*,*,*]  (cost 72)
    ew::RoteTemporary T_13{grid, {8, 8, 5, 5}, "[(),(0),(3),(2)]"};
    T_13.LocalRedistFrom(T_2);
    T_2.EmptyData();

    // Z2_2[a,b,i,j] += F_4[a,e] * T_13[e,b,i,j]  (cost 2304)
    rote::LocalContractAndLocalEliminate(1.0, F_4.LockedTensor(), ew::letters("ab"), false,
        T_13.LockedTensor(), ew::letters("bcde"), false, 1.0,
        Z2_2.Tensor(), ew::letters("acde"), false);
    F_4.EmptyData();
    T_13.EmptyData();

    // x_5[0,1,*,3] = x_2[0,1,*,*]  (cost 72)
    ew::RoteTemporary x_5{grid, {8, 5, 8, 5}, "[(0),(1),(),(3)]", {0, 1, 3, 2}};
    ew::copyLocal(x_5, x_2);
    x_2.EmptyData();

    // allocate P[3,2,1,0]  (cost 108)
    ew::RoteTemporary P{grid, {5, 5, 5, 8}, "[(3),(2),(1),(0)]", {3, 2, 0, 1}};

    // P[j,i,m,b] = x_5[b,m,e,j] * t_7[e,i]  (cost 1728)
    rote::LocalContractAndLocalEliminate(1.0, x_5.LockedTensor(), ew::letters("abcd"), false,
        t_7.LockedTensor(), ew::letters("de"), false, 0.0, P.Tensor(), ew::letters("abce"), false);
    x_5.EmptyData();

    // P_2 = P, stored in the order (3,2,1,0)  (cost 27)
    ew::RoteTemporary P_2{grid, {5, 5, 5, 8}, "[(3),(2),(1),(0)]", {3, 2, 1, 0}};
    rote::Permute(P, P_2);
    P.EmptyData();

    // u_5[3,2,1,0] = u_2[*,*,*,*]  (cost 27)
    ew::RoteTemporary u_5{grid, {5, 5, 5, 8}, "[(3),(2),(1),(0)]"};
    u_5.LocalRedistFrom(u_2);

    // P_2[j,i,m,b] += u_5[j,i,m,b]  (cost 108)
    rote::YAxpBy(1.0, u_5, 1.0, P_2);
    u_5.EmptyData();

    // P_2[j,i,m,b] += w_2[b,m,i,e] * t_8[e,j]  (cost 1728)
    rote::LocalContractAndLocalEliminate(1.0, w_2.LockedTensor(), ew::letters("abcd"), false,
        t_8.LockedTensor(), ew::letters("de"), false, 1.0, P_2.Tensor(), ew::letters("abce"), false);
    w_2.EmptyData();

    // tau_6[*,*,2,3] = tau_2[*,*,*,*]  (cost 144)
    ew::RoteTemporary tau_6{grid, {8, 8, 5, 5}, "[(),(),(2),(3)]", {0, 1, 3, 2}};
    ew::copyLocal(tau_6, tau_2);

    // allocate P_product[3,2,1,0]  (cost 108)
    ew::RoteTemporary P_product{grid, {5, 5, 5, 8}, "[(3),(2),(1),(0)]", {3, 2, 0, 1}};

    // P_product[j,i,m,b] = r_3[b,m,e,f] * tau_6[e,f,i,j]  (cost 13824)
    rote::LocalContractAndLocalEliminate(1.0, r_3.LockedTensor(), ew::letters("abcd"), false,
        tau_6.LockedTensor(), ew::letters("cdef"), false, 0.0,
        P_product.Tensor(), ew::letters("abef"), false);
    r_3.EmptyData();
    tau_6.EmptyData();

    // P_2[j,i,m,b] += P_product[j,i,m,b]  (cost 216)
    rote::YAxpBy(1.0, P_product, 1.0, P_2);
    P_product.EmptyData();

    // P_3[3,2,*,0] = P_2[3,2,1,0]  (cost 129068)
    ew::RoteTemporary P_3{grid, {5, 5, 5, 8}, "[(3),(2),(),(0)]", {2, 3, 0, 1}};
    P_3.AllGatherRedistFrom(P_2, ew::modes({1}));
    P_2.EmptyData();

    // t_9[1,*] = t_2[*,*]  (cost 5)
    ew::RoteTemporary t_9{grid, {8, 5}, "[(1),()]"};
    t_9.LocalRedistFrom(t_2);
    t_2.EmptyData();

    // Z2_2[a,b,i,j] += -1 * P_3[i,j,m,b] * t_9[a,m]  (cost 1440)
    rote::LocalContractAndLocalEliminate(-1.0, t_9.LockedTensor(), ew::letters("ab"), false,
        P_3.LockedTensor(), ew::letters("bcde"), false, 1.0,
        Z2_2.Tensor(), ew::letters("acde"), false);
    t_9.EmptyData();
    P_3.EmptyData();

    // r_4[0,2,1,*] = r_2[0,*,*,*]  (cost 96)
    ew::RoteTemporary r_4{grid, {8, 5, 8, 8}, "[(0),(2),(1),()]", {2, 3, 1, 0}};
    ew::copyLocal(r_4, r_2);
    r_2.EmptyData();

    // t_10[0,3] = t_8[*,3]  (cost 3)
    ew::RoteTemporary t_10{grid, {8, 5}, "[(0),(3)]"};
    t_10.LocalRedistFrom(t_8);

    // allocate Z2_partial_2[1,*,3,2,0]  (cost 288)
    ew::RoteTemporary Z2_partial_2{grid, {8, 8, 5, 5, 2}, "[(1),(),(3),(2),(0)]", {0, 1, 3, 2, 4}};

    // Z2_partial_2[a,b,i,j] = r_4[e,j,a,b] * t_10[e,i]  (cost 2304)
    rote::LocalContract(1.0, r_4.LockedTensor(), ew::letters("abcd"), false,
        t_10.LockedTensor(), ew::letters("de"), false, 0.0,
        Z2_partial_2.Tensor(), ew::letters("abced"), false);
    r_4.EmptyData();
    t_10.EmptyData();

    // Z2_2[1,0,3,2] += sum of Z2_partial_2[1,*,3,2,0]  (cost 134652)
    Z2_2.ReduceScatterUpdateRedistFrom(1.0, Z2_partial_2, 1.0, ew::modes({4}));
    Z2_partial_2.EmptyData();

    // Z2_3[0,1,2,3] = Z2_2[1,0,3,2]  (cost 134472)
    ew::RoteTemporary Z2_3{grid, {8, 8, 5, 5}, "[(0),(1),(2),(3)]", {2, 0, 1, 3}};
    Z2_3.PermutationRedistFrom(Z2_2, ew::modes({0, 1, 2, 3}));

    // allocate Z[0,1,2,3]  (cost 144)
    ew::RoteTemporary Z{grid, {8, 8, 5, 5}, "[(0),(1),(2),(3)]", {2, 3, 0, 1}};

    // Z[a,b,i,j] = Z2_3[a,b,i,j] + Z2_2[b,a,j,i]  (cost 288)
    rote::YAxpPx(1.0, Z2_3, 1.0, Z2_2, rote::Permutation{1, 0, 3, 2}, Z);
    Z2_3.EmptyData();
    Z2_2.EmptyData();

    // y_2[0,1,2,*] = y[0,1,2,3]  (cost 145792)
    ew::RoteTemporary y_2{grid, {8, 8, 8, 8}, "[(0),(1),(2),()]"};
    y_2.AllGatherRedistFrom(y, ew::modes({3}));

    // tau_7[2,*,*,3] = tau_2[*,*,*,*]  (cost 120)
    ew::RoteTemporary tau_7{grid, {8, 8, 5, 5}, "[(2),(),(),(3)]"};
    tau_7.LocalRedistFrom(tau_2);

    // allocate Z_partial[0,1,*,3,2,*]  (cost 240)
    ew::RoteTemporary Z_partial{grid, {8, 8, 5, 5, 2, 1}, "[(0),(1),(),(3),(2),()]"};

    // Z_partial[a,b,i,j] = y_2[a,b,e,f] * tau_7[e,f,i,j]  (cost 15360)
    rote::LocalContract(1.0, y_2.LockedTensor(), ew::letters("abcd"), false,
        tau_7.LockedTensor(), ew::letters("cdef"), false, 0.0,
        Z_partial.Tensor(), ew::letters("abefcd"), false);
    y_2.EmptyData();
    tau_7.EmptyData();

    // Z[0,1,2,3] += sum of Z_partial[0,1,*,3,2,*]  (cost 134652)
    Z.ReduceScatterUpdateRedistFrom(1.0, Z_partial, 1.0, ew::modes({4, 5}));
    Z_partial.EmptyData();

    // u_6[0,1,2,*] = u_2[*,*,*,*]  (cost 54)
    ew::RoteTemporary u_6{grid, {5, 5, 5, 8}, "[(0),(1),(2),()]"};
    u_6.LocalRedistFrom(u_2);

    // allocate Q1[0,1,2,3]  (cost 81)
    ew::RoteTemporary Q1{grid, {5, 5, 5, 5}, "[(0),(1),(2),(3)]"};

    // Q1[m,n,i,j] = u_6[m,n,i,e] * t_8[e,j]  (cost 1296)
    rote::LocalContractAndLocalEliminate(1.0, u_6.LockedTensor(), ew::letters("abcd"), false,
        t_8.LockedTensor(), ew::letters("de"), false, 0.0, Q1.Tensor(), ew::letters("abce"), false);
    u_6.EmptyData();
    t_8.EmptyData();

    // u_7[1,0,3,*] = u_2[*,*,*,*]  (cost 54)
    ew::RoteTemporary u_7{grid, {5, 5, 5, 8}, "[(1),(0),(3),()]"};
    u_7.LocalRedistFrom(u_2);
    u_2.EmptyData();

    // allocate Q1_2[1,0,3,2]  (cost 81)
    ew::RoteTemporary Q1_2{grid, {5, 5, 5, 5}, "[(1),(0),(3),(2)]"};

    // Q1_2[m,n,i,j] = u_7[m,n,i,e] * t_7[e,j]  (cost 1296)
    rote::LocalContractAndLocalEliminate(1.0, u_7.LockedTensor(), ew::letters("abcd"), false,
        t_7.LockedTensor(), ew::letters("de"), false, 0.0, Q1_2.Tensor(), ew::letters("abce"), false);
    u_7.EmptyData();
    t_7.EmptyData();

    // allocate Q[0,1,2,3]  (cost 81)
    ew::RoteTemporary Q{grid, {5, 5, 5, 5}, "[(0),(1),(2),(3)]"};

    // Q[m,n,i,j] = Q1[m,n,i,j] + Q1_2[n,m,j,i]  (cost 162)
    rote::YAxpPx(1.0, Q1, 1.0, Q1_2, rote::Permutation{1, 0, 3, 2}, Q);
    Q1.EmptyData();
    Q1_2.EmptyData();

    // v_4[*,*,0,1] = v_2[*,*,*,*]  (cost 144)
    ew::RoteTemporary v_4{grid, {8, 8, 5, 5}, "[(),(),(0),(1)]", {2, 3, 0, 1}};
    ew::copyLocal(v_4, v_2);
    v_2.EmptyData();

    // tau_8[*,*,2,3] = tau_2[*,*,*,*]  (cost 144)
    ew::RoteTemporary tau_8{grid, {8, 8, 5, 5}, "[(),(),(2),(3)]"};
    tau_8.LocalRedistFrom(tau_2);

    // Q[m,n,i,j] += v_4[e,f,m,n] * tau_8[e,f,i,j]  (cost 10368)
    rote::LocalContractAndLocalEliminate(1.0, v_4.LockedTensor(), ew::letters("abcd"), false,
        tau_8.LockedTensor(), ew::letters("cdef"), false, 1.0,
        Q.Tensor(), ew::letters("abef"), false);
    v_4.EmptyData();
    tau_8.EmptyData();

    // Q[m,n,i,j] += q[m,n,i,j]  (cost 81)
    rote::YAxpBy(1.0, q, 1.0, Q);

    // Q_2[*,*,2,3] = Q[0,1,2,3]  (cost 256945)
    ew::RoteTemporary Q_2{grid, {5, 5, 5, 5}, "[(),(),(2),(3)]", {2, 3, 0, 1}};
    Q_2.AllGatherRedistFrom(Q, ew::modes({0, 1}));
    Q.EmptyData();

    // tau_9[0,1,*,*] = tau_4[0,*,*,*]  (cost 100)
    ew::RoteTemporary tau_9{grid, {8, 8, 5, 5}, "[(0),(1),(),()]", {2, 3, 0, 1}};
    ew::copyLocal(tau_9, tau_4);
    tau_4.EmptyData();

    // Z[a,b,i,j] += Q_2[m,n,i,j] * tau_9[a,b,m,n]  (cost 7200)
    rote::LocalContractAndLocalEliminate(1.0, Q_2.LockedTensor(), ew::letters("abcd"), false,
        tau_9.LockedTensor(), ew::letters("cdef"), false, 1.0,
        Z.Tensor(), ew::letters("abef"), false);
    Q_2.EmptyData();
    tau_9.EmptyData();

    // Z[a,b,i,j] += v[a,b,i,j]  (cost 144)
    rote::YAxpBy(1.0, v, 1.0, Z);

    // eps_o_4[2] = eps_o_2[*]  (cost 0.75)
    ew::RoteTemporary eps_o_4{grid, {5}, "[(2)]"};
    eps_o_4.LocalRedistFrom(eps_o_2);

    // eps_o_5[3] = eps_o_2[*]  (cost 0.75)
    ew::RoteTemporary eps_o_5{grid, {5}, "[(3)]"};
    eps_o_5.LocalRedistFrom(eps_o_2);
    eps_o_2.EmptyData();

    // allocate T_next_sum[2,3,0,1]  (cost 144)
    ew::RoteTemporary T_next_sum{grid, {5, 5, 8, 8}, "[(2),(3),(0),(1)]"};

    // T_next_sum[i,j,a,b] = eps_o_4[i] + eps_o_5[j]  (cost 144)
    ew::assign(ew::at(T_next_sum, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 + x1; }, ew::at(eps_o_4, {0}),
        ew::at(eps_o_5, {1}));
    eps_o_4.EmptyData();
    eps_o_5.EmptyData();

    // eps_v_4[0] = eps_v_2[*]  (cost 1)
    ew::RoteTemporary eps_v_4{grid, {8}, "[(0)]"};
    eps_v_4.LocalRedistFrom(eps_v_2);

    // T_next_sum[i,j,a,b] += -1 * eps_v_4[a]  (cost 144)
    ew::assign(ew::at(T_next_sum, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x1 - x0; }, ew::at(eps_v_4, {2}),
        ew::at(T_next_sum, {0, 1, 2, 3}));
    eps_v_4.EmptyData();

    // eps_v_5[1] = eps_v_2[*]  (cost 1)
    ew::RoteTemporary eps_v_5{grid, {8}, "[(1)]"};
    eps_v_5.LocalRedistFrom(eps_v_2);
    eps_v_2.EmptyData();

    // T_next_sum[i,j,a,b] += -1 * eps_v_5[b]  (cost 144)
    ew::assign(ew::at(T_next_sum, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x1 - x0; }, ew::at(eps_v_5, {3}),
        ew::at(T_next_sum, {0, 1, 2, 3}));
    eps_v_5.EmptyData();

    // T_next[a,b,i,j] = Z[a,b,i,j] / T_next_sum[i,j,a,b]  (cost 144)
    ew::assign(ew::at(T_next, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 / x1; }, ew::at(Z, {0, 1, 2, 3}),
        ew::at(T_next_sum, {2, 3, 0, 1}));
    Z.EmptyData();
    T_next_sum.EmptyData();

    // E = W_sum_3[a,b,i,j] * tau_2[a,b,i,j]  (cost 3200)
    rote::LocalContractAndLocalEliminate(1.0, tau_2.LockedTensor(), ew::letters("abcd"), false,
        W_sum_3.LockedTensor(), ew::letters("abcd"), false, 0.0, E.Tensor(), ew::letters(""), false);
    tau_2.EmptyData();
    W_sum_3.EmptyData();
  }

 private:
  const rote::Grid& grid;
};

// Sets the plan up and calls it once.
EGGWRIGHT_RUNS_ONCE void ccsd(
    const rote::Grid& grid,
    const rote::DistTensor<double>& T,
    const rote::DistTensor<double>& t,
    const rote::DistTensor<double>& w,
    const rote::DistTensor<double>& x,
    const rote::DistTensor<double>& v,
    const rote::DistTensor<double>& u,
    const rote::DistTensor<double>& r,
    const rote::DistTensor<double>& q,
    const rote::DistTensor<double>& y,
    const rote::DistTensor<double>& eps_o,
    const rote::DistTensor<double>& eps_v,
    rote::DistTensor<double>& t_next,
    rote::DistTensor<double>& T_next,
    rote::DistTensor<double>& E) {
  prepared_ccsd{grid}(T, t, w, x, v, u, r, q, y, eps_o, eps_v, t_next, T_next, E);
}

}  // namespace plans

#ifndef EGGWRIGHT_NO_MAIN
#include "eggwright_driver.hpp"

EGGWRIGHT_RUNS_ONCE int main(int argc, char** argv) {
  const eggwright::Signature signature{
    {2, 2, 2, 2},
    {
      {"T", "T.npy", {8, 8, 5, 5}, {{0}, {1}, {2}, {3}}},
      {"t", "t.npy", {8, 5}, {{0, 1}, {2, 3}}},
      {"w", "w.npy", {8, 5, 5, 8}, {{0}, {1}, {2}, {3}}},
      {"x", "x.npy", {8, 5, 8, 5}, {{0}, {1}, {2}, {3}}},
      {"v", "v.npy", {8, 8, 5, 5}, {{0}, {1}, {2}, {3}}},
      {"u", "u.npy", {5, 5, 5, 8}, {{0}, {1}, {2}, {3}}},
      {"r", "r.npy", {8, 5, 8, 8}, {{0}, {1}, {2}, {3}}},
      {"q", "q.npy", {5, 5, 5, 5}, {{0}, {1}, {2}, {3}}},
      {"y", "y.npy", {8, 8, 8, 8}, {{0}, {1}, {2}, {3}}},
      {"eps_o", "eps_o.npy", {5}, {{0, 1, 2, 3}}},
      {"eps_v", "eps_v.npy", {8}, {{0, 1, 2, 3}}},
    },
    {
      {"t_next", "t_next.npy", {8, 5}, {{0, 1}, {2, 3}}},
      {"T_next", "T_next.npy", {8, 8, 5, 5}, {{0}, {1}, {2}, {3}}},
      {"E", "E.npy", {}, {}},
    },
    false,
  };
  const auto prepare = [](const auto& grid, const auto*) {
    return new plans::prepared_ccsd(grid);
  };
  const auto call = [](auto& plan, const auto* tensors) {
    plan(*tensors[0], *tensors[1], *tensors[2], *tensors[3], *tensors[4], *tensors[5], *tensors[6],
        *tensors[7], *tensors[8], *tensors[9], *tensors[10], *tensors[11], *tensors[12],
        *tensors[13]);
  };
  return eggwright::drive<eggwright::RoteRuntime>(argc, argv, signature, prepare, call);
}
#endif
