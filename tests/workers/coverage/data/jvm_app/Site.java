package site;

import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;

/** A web app for the tests, which find a line by its comment. */
public class Site {
  public static void main(String[] arguments) throws Exception {
    int port = Integer.parseInt(arguments[0]);
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(status(exchange.getRequestURI().getPath()), -1);
          exchange.close();
        });
    server.start();
  }

  static int status(String path) {
    if (path.equals("/exit")) {
      System.exit(Pages.goodbye());
    }
    return path.equals("/") ? 200 : Pages.other(path); // choice
  }

  static class Pages {
    static int other(String path) {
      return 204; // other
    }

    static int goodbye() {
      return 0;
    }
  }
}

class Unused {
  int never() {
    return 1;
  }
}
