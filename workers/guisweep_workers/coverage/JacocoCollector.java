import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import jdk.net.ExtendedSocketOptions;
import org.jacoco.cli.internal.core.analysis.Analyzer;
import org.jacoco.cli.internal.core.analysis.IClassCoverage;
import org.jacoco.cli.internal.core.analysis.ICounter;
import org.jacoco.cli.internal.core.analysis.IMethodCoverage;
import org.jacoco.cli.internal.core.data.ExecutionData;
import org.jacoco.cli.internal.core.data.ExecutionDataReader;
import org.jacoco.cli.internal.core.data.ExecutionDataStore;
import org.jacoco.cli.internal.core.runtime.RemoteControlReader;
import org.jacoco.cli.internal.core.runtime.RemoteControlWriter;

/**
 * Stays beside an app for a whole trial, and turns its JaCoCo probes into covered lines and methods.
 *
 * <p>The arguments are the app's class folders and archives. It prints the port that agents should
 * connect to. A line of input is empty, or names a file of probes. For each, it prints the source
 * files that changed, as rows of measure, file, unit, weight and covered weight, and an empty line.
 * It ends with its input.
 */
public final class JacocoCollector {
  private static final long ANSWER_SECONDS = 2;
  private static final Pattern LIBRARY =
      Pattern.compile("@(WEB|BOOT)-INF/lib[^/]*/|@org/springframework/boot/loader/");

  private final PrintStream out;
  private final List<Agent> agents = new CopyOnWriteArrayList<>();
  private final ExecutionDataStore probes = new ExecutionDataStore();
  private final Set<Long> changedClasses = new HashSet<>();
  private final Map<Long, String> sourceOfClass = new HashMap<>();
  private final Map<String, Map<String, byte[]>> classesOfSource = new TreeMap<>();

  private JacocoCollector(PrintStream out) {
    this.out = out;
  }

  public static void main(String[] locations) throws Exception {
    PrintStream out = new PrintStream(new BufferedOutputStream(System.out), false, "UTF-8");
    JacocoCollector collector = new JacocoCollector(out);
    ServerSocket listener = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    inBackground(() -> collector.accept(listener));
    out.println(listener.getLocalPort());
    out.flush();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    // Classes are read at the first request, since the app's start may be what builds them.
    String file;
    for (boolean first = true; (file = requests.readLine()) != null; first = false) {
      Set<String> sources = first ? collector.load(locations) : new HashSet<>();
      if (!file.isEmpty()) {
        collector.read(file);
      }
      for (Agent agent : collector.agents) {
        agent.dump();
      }
      collector.report(sources);
    }
  }

  private void accept(ServerSocket listener) throws IOException {
    while (true) {
      Socket socket = listener.accept();
      inBackground(() -> new Agent(socket).listen());
    }
  }

  private void read(String file) throws IOException {
    try (InputStream in = new BufferedInputStream(new FileInputStream(file))) {
      ExecutionDataReader reader = new ExecutionDataReader(in);
      reader.setSessionInfoVisitor(session -> {});
      reader.setExecutionDataVisitor(this::merge);
      reader.read();
    } catch (EOFException cutShort) {
      // It was pulled while it was being written. What came before is kept.
    }
  }

  private Set<String> load(String[] locations) throws IOException {
    Analyzer finder =
        new Analyzer(new ExecutionDataStore(), null) {
          @Override
          public void analyzeClass(byte[] bytes, String location) throws IOException {
            if (!LIBRARY.matcher(location).find()) {
              new Analyzer(new ExecutionDataStore(), found -> remember(found, bytes))
                  .analyzeClass(bytes, location);
            }
          }
        };
    for (String location : locations) {
      finder.analyzeAll(new File(location));
    }
    return new HashSet<>(classesOfSource.keySet());
  }

  private void remember(IClassCoverage found, byte[] bytes) {
    String folder = found.getPackageName().isEmpty() ? "" : found.getPackageName() + "/";
    String file = found.getSourceFileName();
    String source = file == null ? found.getName() + ".class" : folder + file;
    sourceOfClass.put(found.getId(), source);
    classesOfSource.computeIfAbsent(source, s -> new TreeMap<>()).putIfAbsent(found.getName(), bytes);
  }

  private synchronized void merge(ExecutionData data) {
    ExecutionData known = probes.get(data.getId());
    boolean[] before = known == null ? null : known.getProbes().clone();
    probes.put(data);
    if (known == null || !Arrays.equals(before, known.getProbes())) {
      changedClasses.add(data.getId());
    }
  }

  private synchronized void report(Set<String> sources) throws IOException {
    changedClasses.retainAll(sourceOfClass.keySet());
    changedClasses.forEach(id -> sources.add(sourceOfClass.get(id)));
    changedClasses.clear();
    for (String source : sources) {
      List<IClassCoverage> classes = new ArrayList<>();
      for (byte[] bytes : classesOfSource.get(source).values()) {
        new Analyzer(probes, classes::add).analyzeClass(bytes, source);
      }
      reportInstructions(source, classes);
      reportMethods(source, classes);
    }
    out.println();
    out.flush();
  }

  private void reportInstructions(String source, List<IClassCoverage> classes) {
    Map<Integer, int[]> lines = new TreeMap<>();
    for (IClassCoverage type : classes) {
      // Line 0 keeps the instructions that were compiled without a line number.
      add(lines, 0, type.getInstructionCounter(), 1);
      for (int line = Math.max(type.getFirstLine(), 1); line <= type.getLastLine(); line++) {
        add(lines, line, type.getLine(line).getInstructionCounter(), 1);
        add(lines, 0, type.getLine(line).getInstructionCounter(), -1);
      }
    }
    lines.forEach((line, sums) -> row("instructions", source, line, sums[0], sums[1]));
  }

  private static void add(Map<Integer, int[]> lines, int line, ICounter counter, int sign) {
    int[] sums = lines.computeIfAbsent(line, l -> new int[2]);
    sums[0] += sign * counter.getTotalCount();
    sums[1] += sign * counter.getCoveredCount();
  }

  private void reportMethods(String source, List<IClassCoverage> classes) {
    for (IClassCoverage type : classes) {
      String owner = type.getName().substring(type.getName().lastIndexOf('/') + 1);
      for (IMethodCoverage method : type.getMethods()) {
        String unit = owner + "." + method.getName() + method.getDesc();
        row("methods", source, unit, 1, method.getMethodCounter().getCoveredCount());
      }
    }
  }

  private void row(String measure, String source, Object unit, int weight, int covered) {
    if (weight > 0) {
      out.println(measure + "\t" + source + "\t" + unit + "\t" + weight + "\t" + covered);
    }
  }

  /** One JVM of the app. It sends its probes when asked, and once more as it exits. */
  private final class Agent {
    private final Socket socket;
    private final RemoteControlWriter writer;
    private final Semaphore answers = new Semaphore(0);
    private int owed;

    Agent(Socket socket) throws IOException {
      this.socket = socket;
      socket.setTcpNoDelay(true);
      writer = new RemoteControlWriter(new BufferedOutputStream(socket.getOutputStream()));
      writer.flush();
    }

    void listen() throws IOException {
      agents.add(this);
      try (Socket open = socket) {
        RemoteControlReader reader =
            new RemoteControlReader(new BufferedInputStream(open.getInputStream()));
        reader.setSessionInfoVisitor(session -> {});
        reader.setExecutionDataVisitor(JacocoCollector.this::merge);
        while (reader.read()) {
          answers.release();
        }
      } finally {
        agents.remove(this);
        answers.release(Short.MAX_VALUE);
      }
    }

    void dump() throws InterruptedException {
      try {
        // Without a reset, which would lose the probes that are hit meanwhile.
        writer.visitDumpCommand(true, false);
        writer.flush();
        // The agent writes in small pieces, and would wait 40 ms for a delayed acknowledgement.
        if (socket.supportedOptions().contains(ExtendedSocketOptions.TCP_QUICKACK)) {
          socket.setOption(ExtendedSocketOptions.TCP_QUICKACK, true);
        }
      } catch (IOException gone) {
        return;
      }
      if (answers.tryAcquire(++owed, ANSWER_SECONDS, TimeUnit.SECONDS)) {
        owed = 0;
      }
    }
  }

  private interface Conversation {
    void run() throws IOException;
  }

  private static void inBackground(Conversation conversation) {
    Thread thread =
        new Thread(
            () -> {
              try {
                conversation.run();
              } catch (IOException gone) {
                // A JVM that was killed; what it sent before is kept.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}
